// A clang-tidy plugin that keeps every check's matchers out of system headers. What they find there is never shown,
// and walking those headers takes more than half of the linter's time.

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

namespace {

using clang::ast_matchers::MatchFinder;

class OwnCode : public clang::tidy::ClangTidyCheck {
public:
    using ClangTidyCheck::ClangTidyCheck;

    /// The whole file is matched before any of its parts is visited.
    void registerMatchers(MatchFinder* finder) override {
        finder->addMatcher(clang::ast_matchers::translationUnitDecl(), this);
    }

    void check(const MatchFinder::MatchResult& result) override {
        const clang::SourceManager& sources = *result.SourceManager;
        std::vector<clang::Decl*> own;
        // What is in a precompiled header is never loaded, and is not ours.
        for (clang::Decl* declared : result.Context->getTranslationUnitDecl()->noload_decls()) {
            const clang::SourceLocation place = declared->getLocation();
            if (place.isValid() && !sources.isInSystemHeader(sources.getExpansionLoc(place))) own.push_back(declared);
        }
        result.Context->setTraversalScope(own);
    }
};

class Module : public clang::tidy::ClangTidyModule {
public:
    void addCheckFactories(clang::tidy::ClangTidyCheckFactories& factories) override {
        factories.registerCheck<OwnCode>("followspot-own-code");
    }
};

const clang::tidy::ClangTidyModuleRegistry::Add<Module> registration("followspot", "Matches only our own code");

}  // namespace
