// Shared arrays whose elements are spread over the banks. Written by Leeway; needs no other header.
#ifndef LEEWAY_SWIZZLE_CUH
#define LEEWAY_SWIZZLE_CUH

#ifdef __CUDACC__
#define LEEWAY_INLINE __host__ __device__ __forceinline__
#else
#define LEEWAY_INLINE inline
#endif

namespace leeway {

// A hash gives each flat index its own place, and says how many places that takes.
template <unsigned Shift, unsigned Mask> struct xor_hash {
    static LEEWAY_INLINE unsigned place_of(unsigned at) { return at ^ (at >> Shift & Mask); }
    template <unsigned Count> struct room { enum { size = ((Count - 1) | Mask | (Mask - 1)) + 1 }; };
};
template <unsigned Shift, unsigned Gap> struct pad_hash {
    static LEEWAY_INLINE unsigned place_of(unsigned at) { return at + (at >> Shift) * Gap; }
    template <unsigned Count> struct room { enum { size = Count + ((Count - 1) >> Shift) * Gap }; };
};

// What some subscripts lead to: an element, or an array that takes more.
template <class Element, class Hash> struct hashed {
    enum { count = 1 };
    typedef Element element;
    typedef Element& reference;
    static LEEWAY_INLINE reference at(element* places, unsigned index) { return places[Hash::place_of(index)]; }
};
template <class Inner, decltype(sizeof 0) Extent, class Hash> struct hashed<Inner[Extent], Hash> {
    typedef hashed<Inner, Hash> inner;
    enum { count = Extent * inner::count };
    typedef typename inner::element element;
    struct reference {
        element* places;
        unsigned first;
        LEEWAY_INLINE typename inner::reference operator[](int index) const { return inner::at(places, first + index * inner::count); }
    };
    static LEEWAY_INLINE reference at(element* places, unsigned first) { return {places, first}; }
};

template <class Array, class Hash>
struct swizzled {
    typedef hashed<Array, Hash> whole;
    typename whole::element places[Hash::template room<whole::count>::size];

    LEEWAY_INLINE typename whole::inner::reference operator[](int index) { return whole::at(places, 0)[index]; }
    LEEWAY_INLINE typename whole::element* operator+(int index) { return &(*this)[index]; }
};

} // namespace leeway

#endif
