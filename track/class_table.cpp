#include "track/class_table.h"

#include "core/error.h"
#include "core/text.h"
#include "show/parameter.h"

namespace followspot {

ClassTable::ClassTable(std::vector<ClassNames> by_observer) : by_observer_(std::move(by_observer)) {
    std::vector<std::string> names;
    for (const ClassNames& own : by_observer_) {
        std::vector<int>& numbers = numbers_.emplace_back();
        for (const std::string& name : *own) {
            const auto next = static_cast<int>(names.size());
            const int known = by_name_.try_emplace(lower_case(name), next).first->second;
            numbers.push_back(numbers_.size() == 1 ? next : known);
            if (numbers.back() == next) names.push_back(name);
        }
    }
    names_ = make_class_names(std::move(names));
}

int ClassTable::find(std::string_view name) const {
    const auto found = by_name_.find(lower_case(name));
    return found == by_name_.end() ? -1 : found->second;
}

std::string ClassTable::problem_with(std::span<const std::string> wanted) const {
    for (const std::string& name : wanted) {
        if (find(name) < 0) return text("the detector has no class ", excerpt(name), suggestion(name, *names_));
    }
    return {};
}

}  // namespace followspot
