#include "plugins/fast-math/fast_math.h"

namespace leeway {

namespace {

class FastMath : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override { return {.name = "fast-math"}; }
    [[nodiscard]] std::optional<Offer> offer(const Facts&, const Site&) const override { return std::nullopt; }
    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts&, const ResolvedChoice&) const override {
        return badInput({}, "fast-math takes no site");
    }
};

} // namespace

std::shared_ptr<const Technique> makeFastMath() {
    return std::make_shared<FastMath>();
}

} // namespace leeway
