// Narrower storage for vectors and the members of structs, and for variables that other code needs in their declared
// type. Written by Leeway; follows leeway_precision.cuh.
#ifndef LEEWAY_COMPOUND_CUH
#define LEEWAY_COMPOUND_CUH

namespace leeway {

template <class Format, class Wide, decltype(sizeof 0) Extent>
struct narrowed<Format, Wide[Extent]> { typedef typename narrowed<Format, Wide>::type type[Extent]; };
template <class Type, decltype(sizeof 0) Extent>
struct widened<Type[Extent]> { typedef wide_type<Type> type[Extent]; };

template <class Number, int Count> struct members;
template <class Number> struct alignas(2 * sizeof(Number)) members<Number, 2> {
    Number x, y;
    template <class Vector> LEEWAY_INLINE void store(const Vector& from) { x = from.x; y = from.y; }
    template <class Vector> LEEWAY_INLINE Vector load() const { return {x, y}; }
};
template <class Number> struct members<Number, 3> {
    Number x, y, z;
    template <class Vector> LEEWAY_INLINE void store(const Vector& from) { x = from.x; y = from.y; z = from.z; }
    template <class Vector> LEEWAY_INLINE Vector load() const { return {x, y, z}; }
};
template <class Number> struct alignas(4 * sizeof(Number)) members<Number, 4> {
    Number x, y, z, w;
    template <class Vector> LEEWAY_INLINE void store(const Vector& from) { x = from.x; y = from.y; z = from.z; w = from.w; }
    template <class Vector> LEEWAY_INLINE Vector load() const { return {x, y, z, w}; }
};

template <class Format, class Vector>
struct rounded_vector : members<rounded<Format, decltype(Vector::x)>, sizeof(Vector) / sizeof(decltype(Vector::x))> {
    typedef Vector leeway_wide;
    rounded_vector() = default;
    LEEWAY_INLINE rounded_vector(const Vector& from) { this->store(from); }
    LEEWAY_INLINE operator Vector() const { return this->template load<Vector>(); }
};

#ifdef __CUDACC__
template <class Format> struct narrowed<Format, float2> { typedef rounded_vector<Format, float2> type; };
template <class Format> struct narrowed<Format, float3> { typedef rounded_vector<Format, float3> type; };
template <class Format> struct narrowed<Format, float4> { typedef rounded_vector<Format, float4> type; };
template <class Format> struct narrowed<Format, double2> { typedef rounded_vector<Format, double2> type; };
template <class Format> struct narrowed<Format, double3> { typedef rounded_vector<Format, double3> type; };
#endif

namespace qualified {

template <class To, class From> LEEWAY_INLINE void copy(To& to, const From& from) { to = leeway::wide(from); }
template <class To, class From, decltype(sizeof 0) Extent>
LEEWAY_INLINE void copy(To (&to)[Extent], const From (&from)[Extent]) {
    LEEWAY_ON_DEVICE(_Pragma("unroll"))
    for (int at = 0; at < int(Extent); ++at)
        leeway::copy(to[at], from[at]);
}

// `lent(x)` is a copy of x in its declared type. What it holds at the end of the full expression is written to x.
// It is aligned for a cast to a vector.
template <class Type> struct loan {
    alignas(16) alignas(wide_type<Type>) wide_type<Type> value;
    Type* owner;
    LEEWAY_INLINE ~loan() { leeway::copy(*owner, value); }
};
template <class Type> LEEWAY_INLINE wide_type<Type>& lent(Type& owner, loan<Type>&& held = loan<Type>()) {
    held.owner = &owner;
    leeway::copy(held.value, owner);
    return held.value;
}
template <class Type> struct view { alignas(16) alignas(wide_type<Type>) wide_type<Type> value; };
template <class Type> LEEWAY_INLINE const wide_type<Type>& lent(const Type& owner, view<Type>&& held = view<Type>()) {
    leeway::copy(held.value, owner);
    return held.value;
}

} // namespace qualified
} // namespace leeway

#endif
