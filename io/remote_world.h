#pragma once

#include "world/observer.h"
#include "world/world_state.h"

namespace followspot {

/// An observer whose objects another machine has already tracked. Its observations only say that there is news.
class RemoteWorld : public Observer {
public:
    /// Any thread. The other machine's tracks and names, with the venue and the class numbers of our `own` world.
    virtual SharedWorld in_place_of(const WorldState& own) const = 0;
};

}  // namespace followspot
