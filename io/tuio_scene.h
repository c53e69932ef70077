#pragma once

#include <array>
#include <map>
#include <set>

#include "io/osc.h"
#include "world/geometry.h"

namespace followspot {

/// A 2Dobj's class is its own number if that is lower than this. The three after them are the others.
inline constexpr int numbered_tuio_classes = 1000;
inline constexpr int tuio_object_class = numbered_tuio_classes, tuio_blob_class = numbered_tuio_classes + 1,
                     tuio_cursor_class = numbered_tuio_classes + 2;
inline constexpr std::size_t most_tuio_senders = 8;
/// A TUIO sender that repeats itself does so at least once a second.
inline constexpr Duration tuio_patience = 2500ms;

/// On a surface whose corners are (0, 0) and (1, 1).
struct TuioObject {
    int class_id = 0;
    Vec2 centre;
    Vec2 size;  ///< Zero unless it is also a blob.
    double angle = 0;
};

/// What TUIO 1.1 senders say is on the stage. Reads no clock. One thread at a time.
class TuioScene {
public:
    /// The messages of one packet. True if they completed a frame in which something came, went or moved.
    /// Throws for one that is wrong or past a limit, after taking in the others.
    bool receive(std::span<const OscMessage> messages, const std::string& host, TimePoint now);

    /// Forgets senders that have fallen silent. One that has only ever spoken of changes keeps its objects, which are
    /// then at rest. False if no sender is left.
    bool expire(TimePoint now);

    /// A session in several profiles is one object.
    std::vector<TuioObject> objects() const;

    /// Of the numbered classes that a sender has named.
    const std::map<int, std::string>& names() const { return names_; }

private:
    using Sessions = std::map<std::int32_t, TuioObject>;

    struct Profile {
        Sessions shown, pending;
        std::optional<std::set<std::int32_t>> pending_alive;
        double frame = 0;
        TimePoint framed, heard;
        bool numbers_frames = false;  ///< Otherwise each packet is a frame.
        bool repeats = false;         ///< It is known to speak when it has no news,
        int idle_frames = 0;          ///< as it does now for this many frames.
    };
    struct Sender {
        std::string host;
        std::array<Profile, 3>
            profiles;  ///< Objects, blobs and cursors: the first that has a session says where it is.
    };

    Sender& sender_named(const std::string& name, const std::string& host, TimePoint now);
    void take_name(const OscMessage& message);
    static bool take(const OscMessage& message, Sender& sender, std::size_t kind, TimePoint now);
    static bool end_frame(Sender& sender, std::size_t kind, std::optional<double> number, TimePoint now);

    std::map<std::string, Sender> senders_;
    std::map<int, std::string> names_;
};

}  // namespace followspot
