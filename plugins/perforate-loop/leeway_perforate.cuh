// Loops that skip some of their iterations. Written by Leeway; needs no other header.
#ifndef LEEWAY_PERFORATE_CUH
#define LEEWAY_PERFORATE_CUH

#ifdef __CUDACC__
#define LEEWAY_INLINE __host__ __device__ __forceinline__
#else
#define LEEWAY_INLINE inline
#endif

namespace leeway {

// The number of iterations of a loop whose test is <, <=, > or >=.
template <class Counter, class Bound> LEEWAY_INLINE unsigned trips_below(Counter start, Bound bound, Counter by) {
    return start < bound ? (bound - start - 1) / by + 1 : 0;
}
template <class Counter, class Bound> LEEWAY_INLINE unsigned trips_up_to(Counter start, Bound bound, Counter by) {
    return start <= bound ? (bound - start) / by + 1 : 0;
}
template <class Counter, class Bound> LEEWAY_INLINE unsigned trips_above(Counter start, Bound bound, Counter by) {
    return start > bound ? (start - bound - 1) / by + 1 : 0;
}
template <class Counter, class Bound> LEEWAY_INLINE unsigned trips_down_to(Counter start, Bound bound, Counter by) {
    return start >= bound ? (start - bound) / by + 1 : 0;
}

// A scheme says whether an iteration, counted from 0, runs, and how many out of all do.
template <unsigned Period> struct run_every {
    static LEEWAY_INLINE bool runs(unsigned at, unsigned) { return at % Period == 0; }
    static LEEWAY_INLINE unsigned run_of(unsigned all) { return (all + Period - 1) / Period; }
};
template <unsigned Period> struct drop_every {
    static LEEWAY_INLINE bool runs(unsigned at, unsigned) { return at % Period != Period - 1; }
    static LEEWAY_INLINE unsigned run_of(unsigned all) { return all - all / Period; }
};
template <unsigned Period> struct drop_head {
    static LEEWAY_INLINE bool runs(unsigned at, unsigned all) { return at >= all / Period; }
    static LEEWAY_INLINE unsigned run_of(unsigned all) { return all - all / Period; }
};
template <unsigned Period> struct drop_tail {
    static LEEWAY_INLINE bool runs(unsigned at, unsigned all) { return at < run_of(all); }
    static LEEWAY_INLINE unsigned run_of(unsigned all) { return all - all / Period; }
};
// Drops one iteration, picked by a hash, out of each whole or partial group of `Period`. All threads pick alike.
template <unsigned Period> struct drop_random {
    static LEEWAY_INLINE unsigned dropped_in(unsigned group) {
        const unsigned mixed = (group + 1) * 0x9e3779b9u;
        return ((mixed ^ mixed >> 15) * 0x85ebca6bu >> 16) * Period >> 16;
    }
    static LEEWAY_INLINE bool runs(unsigned at, unsigned) { return at % Period != dropped_in(at / Period); }
    static LEEWAY_INLINE unsigned run_of(unsigned all) { return all - all / Period - (dropped_in(all / Period) < all % Period); }
};

// One entry into a perforated loop. Without the number of trips, it counts them as they come.
template <class Scheme>
struct perforation {
    unsigned planned, seen;

    LEEWAY_INLINE explicit perforation(unsigned trips = 0) : planned(trips), seen(0) {}
    LEEWAY_INLINE bool skips() { return !Scheme::runs(seen++, planned); }
    LEEWAY_INLINE unsigned all() const { return planned ? planned : seen; }
    LEEWAY_INLINE unsigned ran() const { return Scheme::run_of(all()); }
    LEEWAY_INLINE unsigned skipped() const { return all() - ran(); }

    // A term of a sum, weighted to stand for the skipped iterations too.
    template <class Term> LEEWAY_INLINE auto weighted(Term term) const -> decltype(term * 1.0f) {
        typedef decltype(term * 1.0f) Real;
        return term * (Real(all()) / Real(ran()));
    }
    // A sum, with what it gained in the loop multiplied by all / ran. Integers are rounded to nearest.
    template <class Sum, class Now> LEEWAY_INLINE Sum rescaled(Sum before, const Now& now) const {
        if (ran() == 0 || ran() == all())
            return now;
        if (Sum(0.5) != 0)
            return before + weighted(now - before);
        const double gain = weighted(now < before ? -double(before - now) : double(now - before));
        return gain < 0 ? before - Sum(0.5 - gain) : before + Sum(gain + 0.5);
    }
};

} // namespace leeway

#endif
