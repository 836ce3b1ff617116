// Variables that show the emulator each value that is written to them, and otherwise act as their declared type.
// Only the build that records ranges has this header; no patch carries it.
namespace leeway_marks {

#define LEEWAY_MARKS __host__ __device__ __forceinline__

template <int Mark> LEEWAY_MARKS void show(float value) {
#ifdef __CUDA_ARCH__
    asm volatile("{ .reg .f32 leeway_mark_%1; mov.f32 leeway_mark_%1, %0; }" : : "f"(value), "n"(Mark));
#endif
}
template <int Mark> LEEWAY_MARKS void show(double value) {
#ifdef __CUDA_ARCH__
    asm volatile("{ .reg .f64 leeway_mark_%1; mov.f64 leeway_mark_%1, %0; }" : : "d"(value), "n"(Mark));
#endif
}

template <int Mark, class Real> struct number {
    typedef Real leeway_wide;
    Real held;

    number() = default;
    template <class Given> LEEWAY_MARKS number(Given given) : held(given) { leeway_marks::show<Mark>(held); }
    LEEWAY_MARKS operator Real() const { return held; }
#define LEEWAY_MARKS_UPDATE(sign) \
    template <class Given> LEEWAY_MARKS number& operator sign##=(Given given) { return *this = held sign given; }
    LEEWAY_MARKS_UPDATE(+) LEEWAY_MARKS_UPDATE(-) LEEWAY_MARKS_UPDATE(*) LEEWAY_MARKS_UPDATE(/)
#define LEEWAY_MARKS_STEP(sign)                                                  \
    LEEWAY_MARKS number& operator sign##sign() { return *this = held sign 1; } \
    LEEWAY_MARKS Real operator sign##sign(int) { const Real before = held; sign##sign *this; return before; }
    LEEWAY_MARKS_STEP(+) LEEWAY_MARKS_STEP(-)
};

// In a template, the instances for other types than these stay as they are.
template <int Mark, class Declared> struct marking { typedef Declared type; };
template <int Mark, class Declared> using marked = typename marking<Mark, Declared>::type;
template <int Mark> struct marking<Mark, float> { typedef number<Mark, float> type; };
template <int Mark> struct marking<Mark, double> { typedef number<Mark, double> type; };
template <int Mark, class Each, decltype(sizeof 0) Count>
struct marking<Mark, Each[Count]> { typedef marked<Mark, Each> type[Count]; };

template <class Type, class = void> struct unmarking { typedef Type type; };
template <class Type> using declared = typename unmarking<Type>::type;
template <class Type>
struct unmarking<Type, decltype(void(sizeof(typename Type::leeway_wide)))> { typedef typename Type::leeway_wide type; };
template <class Each, decltype(sizeof 0) Count> struct unmarking<Each[Count]> { typedef declared<Each> type[Count]; };

#define LEEWAY_MARKS_VECTOR(Vector, stores, ...)                                                \
    template <int Mark> struct alignas(Vector) marked_##Vector {                                \
        typedef Vector leeway_wide;                                                             \
        marked<Mark, decltype(Vector::x)> __VA_ARGS__;                                          \
        marked_##Vector() = default;                                                            \
        LEEWAY_MARKS marked_##Vector(const Vector& v) { stores; }                               \
        template <int Other> LEEWAY_MARKS marked_##Vector(const marked_##Vector<Other>& v) { stores; } \
        LEEWAY_MARKS operator Vector() const { return {__VA_ARGS__}; }                          \
    };                                                                                          \
    template <int Mark> struct marking<Mark, Vector> { typedef marked_##Vector<Mark> type; };
LEEWAY_MARKS_VECTOR(float2, x = v.x; y = v.y, x, y)
LEEWAY_MARKS_VECTOR(float3, x = v.x; y = v.y; z = v.z, x, y, z)
LEEWAY_MARKS_VECTOR(float4, x = v.x; y = v.y; z = v.z; w = v.w, x, y, z, w)
LEEWAY_MARKS_VECTOR(double2, x = v.x; y = v.y, x, y)
LEEWAY_MARKS_VECTOR(double3, x = v.x; y = v.y; z = v.z, x, y, z)

// The names begin with the namespace's, so that a call which was meant for one of the user's cannot find them.
template <class Type> LEEWAY_MARKS declared<Type> leeway_read(const Type& value) { return value; }
template <class To, class From> LEEWAY_MARKS void leeway_copy(To& to, const From& from) { to = leeway_read(from); }
template <class To, class From, decltype(sizeof 0) Count>
LEEWAY_MARKS void leeway_copy(To (&to)[Count], const From (&from)[Count]) {
    for (decltype(Count) each = 0; each != Count; ++each)
        leeway_copy(to[each], from[each]);
}

// Stands in for a variable until the end of the full expression, and then shows what has become of it.
template <class Type> struct stand_in {
    alignas(16) declared<Type> plain;
    Type* original = nullptr;
    LEEWAY_MARKS ~stand_in() { if (original) leeway_copy(*original, plain); }
};
template <class Type> LEEWAY_MARKS declared<Type>& leeway_lend(Type& variable, stand_in<Type>&& room = {}) {
    leeway_copy(room.plain, *(room.original = &variable));
    return room.plain;
}
template <class Type> LEEWAY_MARKS const declared<Type>& leeway_lend(const Type& variable, stand_in<Type>&& room = {}) {
    leeway_copy(room.plain, variable);
    return room.plain;
}

} // namespace leeway_marks
