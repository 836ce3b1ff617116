// Shared histograms with several copies of each bin, so that fewer votes wait for each other.
// Written by Leeway; needs no other header.
#ifndef LEEWAY_REPLICATE_CUH
#define LEEWAY_REPLICATE_CUH

#ifdef __CUDACC__
#define LEEWAY_INLINE __host__ __device__ __forceinline__
#else
#define LEEWAY_INLINE inline
#endif

namespace leeway {

template <class Count, unsigned Copies>
struct bin {
    Count* counts;
    unsigned index;

    // Neighbouring bins start at different copies, so that a warp that goes through them meets in no bank.
    LEEWAY_INLINE Count& copy(unsigned which) const {
        return counts[index * Copies + (Copies % 2 ? which : (which + index * Copies / 32) % Copies)];
    }
    LEEWAY_INLINE void operator=(Count value) const {
        copy(0) = value;
        for (unsigned which = 1; which < Copies; ++which)
            copy(which) = 0;
    }
    // What an atomic adds to: this thread's copy.
    LEEWAY_INLINE Count* operator&() const {
        unsigned thread = 0;
#ifdef __CUDA_ARCH__
        thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
#endif
        return counts + index * Copies + thread % Copies;
    }
};

template <class Count, unsigned Copies> LEEWAY_INLINE Count total(const bin<Count, Copies>& all) {
    Count sum = all.copy(0);
    for (unsigned which = 1; which < Copies; ++which)
        sum += all.copy(which);
    return sum;
}

// What some subscripts lead to: a bin, or an array that takes more.
template <class Count, unsigned Copies> struct bins {
    enum { size = 1 };
    typedef Count count;
    typedef bin<Count, Copies> reference;
};
template <class Inner, decltype(sizeof 0) Extent, unsigned Copies> struct bins<Inner[Extent], Copies> {
    typedef bins<Inner, Copies> inner;
    enum { size = Extent * inner::size };
    typedef typename inner::count count;
    struct reference {
        count* counts;
        unsigned first;
        LEEWAY_INLINE typename inner::reference operator[](unsigned at) const { return {counts, first + at * inner::size}; }
    };
};

template <class Array, unsigned Copies>
struct replicated {
    typedef bins<Array, Copies> whole;
    typename whole::count counts[whole::size * Copies];

    LEEWAY_INLINE typename whole::inner::reference operator[](unsigned at) { return typename whole::reference{counts, 0}[at]; }
    LEEWAY_INLINE typename whole::count* operator+(unsigned at) { return &(*this)[at]; }
};

} // namespace leeway

#endif
