#pragma once

#include "core/quality_policy.h"
#include "engine/engine.h"
#include "show/settings.h"

namespace followspot {

/// Gives a `QualityPolicy` what an engine has measured. Whoever steps it applies the quality. One thread at a time.
class AdaptiveQuality {
public:
    /// True if the quality has changed. While it is not `enabled`, the quality is full.
    bool step(Engine& engine, bool enabled, TimePoint now);

    Quality quality() const { return policy_.quality(); }

    /// The settings with the network's size as it should now be.
    Settings adapted(Settings settings) const;

private:
    QualityPolicy policy_;
    TimePoint next_step_, loaded_by_;
    Duration network_{};  ///< The last that was measured: a starved one finishes seldom.
    int full_side_ = 0;   ///< Of the network's input; zero if it cannot change.
};

/// For the operator. Empty for full quality.
std::string describe(const Quality& quality);

}  // namespace followspot
