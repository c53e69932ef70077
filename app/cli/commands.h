#pragma once

// What each command does once its arguments are parsed. Results go to standard output. Each throws on failure.

#include <filesystem>
#include <vector>

#include "app/run/run_options.h"
#include "show/show_document.h"

namespace followspot {

/// With no file it runs the demo.
void run_show(const std::filesystem::path& file, const Overrides& overrides, const RunOptions& options,
              const Notify& notify);

/// Prints what is wrong with a show and with the files that it names. Opens no camera and no port.
void run_check(const std::filesystem::path& file);

/// Prints every setting, as the manual has them.
void run_reference();

void run_detect(const Settings& settings, const std::vector<std::string>& images, bool json, const Notify& notify);

/// `rate_hz` is the refresh against which a foreign log's misses are counted; zero takes its median frame time.
void run_stats(const std::filesystem::path& log, double rate_hz, bool json, const Notify& notify);

/// `motion` is steady, agile or auto.
void run_track(const std::filesystem::path& file, double fps, const std::string& motion);

/// For rows frame,camera,x0,y0,x1,y1: people on the floor as rows frame,id,x,y.
void run_fuse(const std::filesystem::path& file, const std::filesystem::path& cameras_file, double fps);

void run_predict(const std::filesystem::path& file, double latency_ms, double rate_hz);

void run_models_list();
void run_models_get(const std::string& name_or_url, const std::string& sha256);

}  // namespace followspot
