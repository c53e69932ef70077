#pragma once

#include <map>

#include "world/observation.h"

namespace followspot {

/// One numbering for the classes of several observers. The first observer's keep their numbers, and a class of a later
/// one is the same as an earlier class of its name, in any letter case.
class ClassTable {
public:
    explicit ClassTable(std::vector<ClassNames> by_observer = {});

    const std::vector<ClassNames>& by_observer() const { return by_observer_; }
    const ClassNames& names() const { return names_; }

    /// By that observer's own numbers.
    const std::vector<int>& numbers(std::size_t observer) const { return numbers_[observer]; }

    /// In any letter case; -1 if there is none.
    int find(std::string_view name) const;

    /// Names the first of these that is no class, for the operator; empty if all are.
    std::string problem_with(std::span<const std::string> wanted) const;

private:
    std::vector<ClassNames> by_observer_;
    ClassNames names_;
    std::vector<std::vector<int>> numbers_;
    std::map<std::string, int> by_name_;
};

}  // namespace followspot
