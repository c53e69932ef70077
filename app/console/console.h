#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "core/mailbox.h"
#include "show/show_document.h"

namespace followspot {

class LiveShow;

/// Messages from any thread, until the console shows them.
class MessageQueue {
public:
    struct Message {
        Severity severity;
        std::string words;
    };

    /// Adds to the queue, and passes on to `next`.
    Notify notify(Notify next);
    std::deque<Message> take();

private:
    Guarded<std::deque<Message>> waiting_;
};

/// What the console works on. Each is used on the main thread.
struct ConsoleLinks {
    LiveShow& live;
    ShowDocument& document;
    MessageQueue& messages;
    Notify notify;                       ///< Any thread. What it is told comes back through `messages`.
    std::function<bool()> keep_running;  ///< Also handles the projector window's events.
    std::function<std::string()> report;
};

/// Makes Qt's application object, with the theme. There is one at a time.
std::shared_ptr<void> start_qt();

/// With `kiosk`, the operator has saved the show and wants it to run unattended.
enum class ConsoleEnding { quit, kiosk };

/// Shows the operator's window until it is closed or the show ends. Qt must have been started.
ConsoleEnding run_console(const ConsoleLinks& links);

}  // namespace followspot
