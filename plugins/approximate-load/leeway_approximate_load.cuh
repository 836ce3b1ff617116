// Loads that skip a share of a buffer's 32-byte sectors, and predict their values. The address decides, so every warp
// that comes to the same place skips it, and it never leaves memory. No branch here divides a warp.
// Written by Leeway; needs leeway_loads.cuh before it.
#ifndef LEEWAY_APPROXIMATE_LOAD_CUH
#define LEEWAY_APPROXIMATE_LOAD_CUH

namespace leeway {

enum class predict { last, stride, neighbour, zero };

// It skips `PerMillion` parts of the loads, and predicts in `Number`. A pixel has `Channels` numbers.
template <predict How, unsigned PerMillion, class Number, int Channels = 1>
struct approximated {
    const void* start;

    // What one load gave a thread on the trips of a loop so far.
    struct history {
        const void* start;
        Number last[4], step[4];
        bool exists, was_loaded;

        template <class Place>
        LEEWAY_INLINE typename loads::seen<Place>::type operator()(const Place& place) { return approximated{start}.load(place, this); }
        template <class Place>
        LEEWAY_INLINE typename loads::seen<Place>::type at(const Place* from) { return approximated{start}.load(*from, this); }
    };
    LEEWAY_INLINE history remembering() const { return history{start, {}, {}, false, false}; }

    template <class Place>
    LEEWAY_INLINE typename loads::seen<Place>::type operator()(const Place& place) const { return load(place, nullptr); }
    template <class Place>
    LEEWAY_INLINE typename loads::seen<Place>::type at(const Place* from) const { return load(*from, nullptr); }

    // Multiples of the golden ratio spread evenly, whatever the stride at which they are met.
    static LEEWAY_INLINE bool is_dropped(unsigned index) {
        return (long long)((index + 1) * 0x9e3779b9u) < ((long long)PerMillion << 32) / 1000000;
    }

    template <class Place>
    LEEWAY_INLINE typename loads::seen<Place>::type load(const Place& place, history* past) const {
#ifdef __CUDA_ARCH__
        typedef typename loads::seen<Place>::type Value;
        typedef loads::numbers<Value> numbers;
        const unsigned bytes = unsigned((unsigned long long)&place) - (unsigned((unsigned long long)start) & ~31u);
        const unsigned active = __activemask(), lane = loads::thread_in_block() % 32;

        // With something to predict from, the whole warp skips or loads, by the line nearest to its first lane.
        // Otherwise it leaves out single sectors, whose lanes take their values from the lanes that load.
        const bool as_one = How == predict::zero || (past && __all_sync(active, past->exists));
        const unsigned kept = __ballot_sync(active, !is_dropped(as_one ? (bytes + 64) / 128 : bytes / 32));
        const unsigned apart = numbers::count == 1 ? Channels : 1;
        const unsigned donors = kept & (apart == 1 ? ~0u : apart == 2 ? 0x55555555u : apart == 3 ? 0x49249249u : 0x11111111u) << lane % apart;
        const bool is_loaded = as_one ? (kept & active & -active) != 0 : (kept >> lane & 1) || !donors;

        Value value = Value();
        if (is_loaded)
            value = place;
        if (How == predict::zero)
            return value;

        const int below = 31 - __clz(donors & ~(~1u << lane)), above = __ffs(donors & ~0u << lane) - 1;
        const bool takes_above = below < 0 || (How == predict::neighbour && above >= 0 && above - int(lane) < int(lane) - below);
        const int donor = is_loaded ? lane : takes_above ? above : below;
        const bool has_slope = How == predict::stride && below >= int(apart) && (donors >> (below - apart) % 32 & 1);
#pragma unroll
        for (int at = 0; at < numbers::count; ++at) {
            Number number = Number(numbers::at(value, at));
            if (!as_one) {
                const Number near = __shfl_sync(active, number, donor);
                const Number before = How == predict::stride ? __shfl_sync(active, number, has_slope ? below - apart : lane) : near;
                number = has_slope && !is_loaded ? fma(near - before, Number((lane - donor) / apart), near) : near;
            } else if (!is_loaded) {
                number = How == predict::stride ? past->last[at] + past->step[at] : past->last[at];
            }
            if (past) {
                past->step[at] = is_loaded && past->was_loaded ? number - past->last[at] : past->step[at];
                past->last[at] = number;
            }
            numbers::at(value, at) = typename numbers::number(number);
        }
        if (past) {
            past->exists = true;
            past->was_loaded = is_loaded;
        }
        return value;
#else
        return (void)past, place;
#endif
    }
};

} // namespace leeway

#endif
