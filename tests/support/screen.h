#pragma once

// What is on the X server's screen, as an onlooker would find it.

#include <string>
#include <vector>

namespace followspot::test {

/// "LEFT,TOP WIDTHxHEIGHT" of the window with this title, or "hidden".
std::string place_of(const std::string& title);

/// For each column of the screen's pixels, how many are not black.
std::vector<long> lit_columns();
long lit_pixels();

int saver_timeout_s();
void set_saver_timeout_s(int seconds);

}  // namespace followspot::test
