#pragma once

#include <nlohmann/json.hpp>

#include "engine/status.h"
#include "gpu/gl_context.h"

namespace followspot {

using Json = nlohmann::ordered_json;

/// On one line. Bytes that are not UTF-8, as in a file's name, become replacement characters.
std::string json_text(const Json& json, int indent = -1);

double rounded(double value, int decimals = 4);

Json frames_json(const Summary& frames, std::uint64_t missed);

/// The keys `frames`, `draw_ms`, `lead_ms`, `inference` and `age_ms` of a report.
Json run_json(const RunStatistics& run);

Json report_json(const EngineStatus& status, const GlSystem& gl);

}  // namespace followspot
