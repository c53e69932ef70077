#include "track/class_table.h"

#include "core/text.h"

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

}  // namespace followspot
