#include <iostream>

#include "app/cli/calibration_commands.h"
#include "core/table.h"
#include "show/calibration_file.h"

namespace followspot {

void run_map(const std::filesystem::path& file, std::optional<double> height_m) {
    constexpr Vec2 half_pixel{0.5, 0.5};
    constexpr double farthest_px = 1e9;
    const Calibration calibration = read_calibration(file);
    if (!calibration.maps())
        fail(file.string(),
             ": it has lens data but no floor yet; run 'followspot calibrate' with it to find the floor");
    if (calibration.known == Calibration::Known::plane && height_m.value_or(0) != 0)
        fail(file.string(), ": it covers only one plane; --height needs a 3D calibration, or a pass on a raised board");
    const Surface surface{.offset_m = height_m.value_or(calibration.height_m)};

    about("standard input", [&] {
        std::array<char, 4096> letters{};
        int number = 1;
        for (; std::cin.getline(letters.data(), letters.size()); ++number) {
            for (Line line : lines_of(letters.data())) {
                line.number = number;
                const Row row = Table(line).row(line);
                const bool is_header = number == 1 &&
                                       lower_case(line.text).find_first_of("0123456789") == std::string::npos &&
                                       lower_case(line.text).find('x') != std::string::npos;
                if (row.is_blank() || line.text.starts_with('#') || is_header) continue;
                if (row.size() != 2) fail("line ", number, ": expected x y");
                const Vec2 seen{row.number(0), row.number(1)};
                if (seen.length() > farthest_px) fail("line ", number, ": that is far outside any image");
                const Vec2 lit = calibration.map(seen + half_pixel, surface) - half_pixel;
                std::cout << fixed(lit.x, 4) << ' ' << fixed(lit.y, 4) << '\n';
            }
        }
        if (!std::cin.eof()) fail("line ", number, ": longer than ", letters.size(), " bytes");
    });
}

}  // namespace followspot
