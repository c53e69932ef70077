#include <gmock/gmock.h>

#include "tests/support/files.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

TEST(Fuse, PlacesAPersonInMetresAndNamesWhatIsWrong) {
    const Scratch scratch;
    // 1 m above the origin, looking along y.
    const std::string camera = R"({"size": [1000, 1000], "K": [[1000, 0, 500], [0, 1000, 500], [0, 0, 1]],
        "R": [[1, 0, 0], [0, 0, -1], [0, 1, 0]], "t": [0, 1, 0]})";
    const auto fuse = [&](const std::string& cameras, const std::string& rows) {
        return run_followspot({"fuse", scratch.write("b.csv", "frame,camera,x0,y0,x1,y1,score\n" + rows), "--cameras",
                               scratch.write("c.json", cameras), "--fps", "25"});
    };
    const std::string row = "3,0,674,352,726,705,0.9\n";
    EXPECT_THAT(fuse("[" + camera + "]", row).out,
                testing::MatchesRegex("frame,id,x,y\n3,1,(0.99|1.00).,(4.9[89]|5.0[01]).\n"));
    EXPECT_THAT(fuse("[" + camera + "]", "3,1,0,0,9,9,1\n").err, HasSubstr("line 2: there is no camera 1"));
    EXPECT_THAT(fuse(R"([{"size": [4, 4]}])", row).err, HasSubstr("'K' not found"));
    EXPECT_THAT(fuse("[]", row).err, HasSubstr("1 to 16 cameras"));
}

}  // namespace
}  // namespace followspot::test
