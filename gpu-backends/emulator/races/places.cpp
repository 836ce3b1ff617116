#include "gpu-backends/emulator/races/places.h"

#include <map>

namespace leeway::emulator {

Places placesOf(const LaunchContext& context) {
    const Program& program = context.program;
    std::vector<bool> isOrdered(program.instructions.size());
    for (const Op& op : program.ops)
        if (op.ordered)
            isOrdered[op.instruction] = true;

    Places all{.instructions = std::vector<Places::Instruction>(program.instructions.size())};
    std::map<Places::Place, std::uint32_t> known;
    const auto indexOf = [&](const Places::Place& place) {
        const auto [entry, isNew] = known.emplace(place, all.places.size());
        if (isNew)
            all.places.push_back(place);
        return entry->second;
    };
    for (std::uint32_t index = 0; index < program.instructions.size(); ++index) {
        const ptx::Instruction& source = *program.instructions[index].source;
        if (!mayShareMemory(source))
            continue;
        const std::string_view mnemonic = source.mnemonic();
        const Location where = sourceOf(context, index);
        const bool isMarked = isOrdered[index];
        const bool commutes = !isMarked && !source.has("exch");
        const bool isOnBarrier = mnemonic == "mbarrier" || source.has("mbarrier");
        const bool tests = source.has("test_wait") || source.has("try_wait");
        all.instructions[index] = {
            .places = {indexOf({where, Race::Action::Read, isMarked}), indexOf({where, Race::Action::Write, isMarked}),
                       indexOf({where, Race::Action::Update, true, commutes || isOnBarrier || mnemonic == "cp"})},
            .isChecked = true,
            .isWarpWide = mnemonic.ends_with("matrix") || mnemonic == "wmma" || source.has("bulk"),
            .hasValues = mnemonic == "st" && !source.has("b128"),
            .acquires = tests || (isMarked && mnemonic != "st"),
            .releases =
                (isOnBarrier && !tests) || source.has("bulk") || source.has("release") || source.has("acq_rel")};
    }
    return all;
}

} // namespace leeway::emulator
