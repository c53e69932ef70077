#pragma once

#include <memory>

#include "media/jpeg_header.h"

namespace followspot {

/// Cuts a JPEG into horizontal bands, each a JPEG of its own that decodes to the same pixels.
///
/// A camera's frame is one run of Huffman codes, so a decoder cannot start in the middle. Stepping over the codes
/// without decoding them finds where each row begins in a small part of the time, and also shows up a frame that was
/// cut or has lost bytes. Rows are rows of MCUs. Any call may throw for such damage.
class JpegBands {
public:
    /// The JPEG's bytes must outlive it. With several `parts`, each but the first must be scouted.
    explicit JpegBands(JpegHeader header, int parts = 1);
    JpegBands(const JpegBands&) = delete;
    JpegBands& operator=(const JpegBands&) = delete;
    ~JpegBands();

    /// The nearest row at or above `row` at which a band can begin. With restart markers not every row can.
    int start_for(int row) const;

    /// Any thread, at any time. Steps over one part of the data, which spares `scan_to` the work if it is done in time.
    void scout(int part);

    /// Steps over the rows above `end`.
    void scan_to(int end);

    /// Steps over the rest, and checks that the data ends with the picture.
    void finish();

    /// Of rows that have been scanned. Any thread, even while later rows are being scanned.
    std::string band(int first, int end) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace followspot
