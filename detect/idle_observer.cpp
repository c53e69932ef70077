// Finds nothing: for a show that only projects, and while calibrating.

#include "show/observer_type.h"

namespace followspot {
namespace {

class IdleObserver final : public FrameObserver {
public:
    explicit IdleObserver(const ObserverRequest& request) : FrameObserver(request.name, "none", {}) {}

private:
    std::vector<Detection> find(const Frame& /*frame*/, const ObserverLinks& /*links*/) override { return {}; }
};

}  // namespace

extern const ObserverType idle_observer{
    .name = no_observer, .label = "None: only props and tags", .make = make_observer<IdleObserver>};

}  // namespace followspot
