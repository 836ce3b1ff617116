#pragma once

#include "core/draft/init/kernel_uses.h"
#include "core/draft/init/sketch.h"

// The stages of `sketchOf`, in their order.
namespace leeway::draft {

/// What the host's launch says, in terms of the sketch's params.
struct HostShape {
    std::array<std::optional<Polynomial>, 3> grid;
    std::optional<std::array<std::int64_t, 3>> block;
    bool blockIsGuessed = false;
    std::optional<Polynomial> sharedBytes;
};

/// The atom of a kernel's parameter.
[[nodiscard]] Atom atomOfParameter(const Subject& subject, std::size_t position);
/// Lists the inputs, and gives each number a param, or an expression in those that the host's variables become.
[[nodiscard]] HostShape listInputs(const Subject& subject, const Approach& approach, Sketch& sketch);
/// Gives a value to each param that the host does not, by how the kernel uses it.
void guessParams(const KernelUses& uses, const HostShape& host, const Approach& approach, Sketch& sketch);
void guessBlock(const KernelUses& uses, const HostShape& host, const Subject& subject, const Approach& approach,
                Sketch& sketch);
/// `uses` must know the block.
void guessGrid(const KernelUses& uses, const HostShape& host, Sketch& sketch);
/// Also the dynamic shared memory, the limits and the work. `uses` must know the block and the grid.
void guessBuffers(const KernelUses& uses, const HostShape& host, const Subject& subject, Sketch& sketch);

/// Halves sizes until the limits hold and the emulator needs only a moment.
void shrinkToFit(Sketch& sketch);
/// Gives sizes at which a card is full their `timingValue`. False if those are the present ones.
bool scaleForTiming(Sketch& sketch);

/// As `threadIdx.y`.
[[nodiscard]] Atom builtInOn(std::string_view name, std::size_t axis);

} // namespace leeway::draft
