#pragma once

// What is on the X server's screen, as an onlooker would find it.

#include <functional>
#include <string>
#include <vector>

namespace followspot::test {

/// "LEFT,TOP WIDTHxHEIGHT" of the window with this title, or "hidden".
std::string place_of(const std::string& title);

/// The window manager's topmost window.
unsigned long top_window();

/// Runs `body` while all windows are drawn off screen, as under a compositor that lets none bypass it.
void while_composited(const std::function<void()>& body);

/// Gives the screen's output this RandR connector type.
void set_connector_type(const std::string& type);

/// For each column of the screen's pixels, how many are not black.
std::vector<long> lit_columns();
long lit_pixels();

int saver_timeout_s();
void set_saver_timeout_s(int seconds);

}  // namespace followspot::test
