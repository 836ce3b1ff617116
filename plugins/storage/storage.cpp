#include "plugins/storage/storage.h"

namespace leeway {

namespace {

class Storage : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override { return {.name = "storage"}; }
    [[nodiscard]] std::optional<Offer> offer(const Facts&, const Site&) const override { return std::nullopt; }
    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts&, const ResolvedChoice&) const override {
        return badInput({}, "storage takes no site");
    }
};

} // namespace

std::shared_ptr<const Technique> makeStorage() {
    return std::make_shared<Storage>();
}

} // namespace leeway
