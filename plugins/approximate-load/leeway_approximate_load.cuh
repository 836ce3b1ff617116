// Loads that skip a share of a buffer's 32-byte sectors, and predict their values. The address alone decides, so every
// warp that comes to a place skips it, and it never leaves memory. There is no vote or shuffle, which would make each
// load wait for the one before. Written by Leeway; needs leeway_loads.cuh before it.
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
        unsigned exists;
        bool was_loaded;

        template <class Place>
        LEEWAY_INLINE typename loads::seen<Place>::type operator()(const Place& place) { return approximated{start}.load(place, this); }
        template <class Place>
        LEEWAY_INLINE typename loads::seen<Place>::type at(const Place* from) { return approximated{start}.load(*from, this); }
    };
    LEEWAY_INLINE history remembering() const { return history{start, {}, {}, 0, false}; }

    template <class Place>
    LEEWAY_INLINE typename loads::seen<Place>::type operator()(const Place& place) const { return load(place, nullptr); }
    template <class Place>
    LEEWAY_INLINE typename loads::seen<Place>::type at(const Place* from) const { return load(*from, nullptr); }

    // How many of the `parts` of a 128-byte line to skip. Multiples of the golden ratio spread the odd ones evenly.
    static LEEWAY_INLINE int skipped_parts(unsigned line, unsigned parts) {
        const unsigned long long share = ((unsigned long long)PerMillion * parts << 32) / 1000000;
        return int(share >> 32) + (unsigned(share) != 0 && (line + 1) * 0x9e3779b9u <= unsigned(share) - 1);
    }

    template <class Place>
    LEEWAY_INLINE typename loads::seen<Place>::type load(const Place& place, history* past) const {
#ifdef __CUDA_ARCH__
        typedef typename loads::seen<Place>::type Value;
        typedef loads::numbers<Value> numbers;
        const unsigned bytes = unsigned((unsigned long long)&place) - (unsigned((unsigned long long)start) & ~127u);
        // With something else to predict from, whole lines are left out.
        const bool by_lines = How == predict::zero || (past && past->exists);
        const bool is_skipped = by_lines && skipped_parts(bytes / 128, 1) != 0;

        // Otherwise it is the last sectors of each line, but never the first, and the last pixel before them stands in.
        // The first line may begin with other data, so it is left alone.
        const int size = sizeof(Place), pixel = size * (numbers::count == 1 ? Channels : 1), in_line = bytes % 128;
        const int sectors = min(skipped_parts(bytes / 128, 4), 3);
        const int over = by_lines || sectors == 0 || bytes < 128 ? 0 : max(in_line + size - (128 - 32 * sectors), 0);
        const int back = pixel == alignof(Place) ? over : (over + pixel - 1) / pixel * pixel;

        Value value = Value();
        if (!is_skipped)
            value = *(const Place*)((const char*)&place - back);
        if (!past)
            return value;

        const bool is_loaded = !is_skipped && back == 0;
#pragma unroll
        for (int at = 0; at < numbers::count; ++at) {
            const Number guess = How == predict::stride ? past->last[at] + past->step[at] : past->last[at];
            // As a plain choice, this would become a load into the register of the last, which must wait for that.
            const Number number = Number(numbers::at(value, at)) + (is_skipped ? guess : -Number(0));
            past->step[at] = is_loaded && past->was_loaded ? number - past->last[at] : past->step[at];
            past->last[at] = number;
            numbers::at(value, at) = typename numbers::number(number);
        }
        // If the compiler saw through this, it would peel the first trip off, and then not unroll the loop.
        asm("or.b32 %0, %0, 1;" : "+r"(past->exists));
        past->was_loaded = is_loaded;
        return value;
#else
        return (void)past, place;
#endif
    }
};

} // namespace leeway

#endif
