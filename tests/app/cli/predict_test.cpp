#include <gmock/gmock.h>

#include "core/table.h"
#include "tests/support/files.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

class Predict : public testing::Test {
protected:
    static std::string header(int keypoints) {
        std::string line = "id,t";
        for (int i = 0; i < keypoints; ++i) line += text(",x", i, ",y", i);
        return line + "\n";
    }

    static double x_of(int joint, double t) { return 100 + 40 * (joint % 2) + 300 * t; }
    static double y_of(int joint) { return 35.0 * joint; }

    /// A second of a pose that glides to the right.
    static std::string rows() {
        std::string lines;
        for (int frame = 0; frame <= 50; ++frame) {
            lines += text("3,", frame / 50.0);
            for (int i = 0; i < 17; ++i) lines += text(",", x_of(i, frame / 50.0), ",", y_of(i));
            lines += "\n";
        }
        return lines;
    }

    Outcome predict(const std::string& content) const {
        return run_followspot({"predict", scratch.write("s.csv", content), "--latency-ms", "40", "--rate", "10"});
    }

    Scratch scratch;
};

TEST_F(Predict, LeadsAPoseAndAnswersInItsColumns) {
    const std::string answer = predict(header(17) + rows()).out;
    ASSERT_THAT(answer, testing::StartsWith(header(17)));
    const std::vector<Line> lines = lines_of(answer);
    const Row row = Table(lines[0]).row(lines.at(10));
    ASSERT_EQ(row.size(), 36U);
    EXPECT_EQ(row.number(0), 3);
    EXPECT_EQ(row.number(1), 1);
    for (int i = 0; i < 17; ++i) {
        EXPECT_NEAR(row.number(2 + 2 * i), x_of(i, 1), 3) << i;
        EXPECT_NEAR(row.number(3 + 2 * i), y_of(i), 3) << i;
    }
    EXPECT_EQ(predict(rows()).out, answer);
}

TEST_F(Predict, SaysWhatIsWrongWithATableOfPoses) {
    EXPECT_THAT(predict(header(16) + rows()).err, HasSubstr("s.csv: line 1: there is no column x16; a pose has"));
    EXPECT_THAT(predict(header(18) + rows()).err, HasSubstr("s.csv: line 1: there are too many keypoints"));
    const Outcome short_row = predict(header(17) + rows() + "3,2,5,6\n");
    EXPECT_THAT(short_row.err, HasSubstr("s.csv: line 53: it has 4 columns"));
    EXPECT_EQ(short_row.out, "");
}

TEST_F(Predict, IgnoresFurtherColumnsBesideAPoint) {
    const std::string answer = predict("7,0,5,6\n").out;
    EXPECT_THAT(answer, testing::StartsWith("id,t,x,y\n7,0.100000,5.000,6.000\n"));
    EXPECT_EQ(predict("7,0,5,6,1,2\n").out, answer);
    EXPECT_EQ(predict("id,t,x1,y1,x,y\n7,0,1,2,5,6\n").out, answer);
}

}  // namespace
}  // namespace followspot::test
