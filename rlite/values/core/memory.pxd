# With memory.pyx, all the C there is. memory.py is their twin, and documents each name.
cimport cython
from cpython.ref cimport Py_INCREF, Py_XDECREF, PyObject
from libc.math cimport (acos, asin, atan, atan2, ceil, copysign, cos, cosh, exp, expm1, fabs, floor,
                        fmod, hypot, log, log1p, log2, log10, pow, rint, sin, sinh, sqrt, tan, tanh,
                        trunc)
from libc.string cimport memcpy

cdef extern from *:
    """
    #include <float.h>
    #ifdef _WIN32  /* where x87 is set to round to 53 bits */
    #define HAS_EXTENDED 0
    #else
    #define HAS_EXTENDED (LDBL_MANT_DIG == 64)
    #endif
    #ifdef RLITE_CHECKED
    #define WITHIN(at, size) if ((size_t)(at) >= (size_t)(size)) Py_FatalError("rlite: out of bounds")
    #else
    #define WITHIN(at, size)
    #endif
    #define LENT(x) (x)
    static inline Py_ssize_t int_value(PyObject* x) {
    #if PY_VERSION_HEX < 0x030C0000
        if ((size_t)(Py_SIZE(x) + 1) <= 2) return Py_SIZE(x) * (Py_ssize_t)((PyLongObject*)x)->ob_digit[0];
    #else
        if (PyUnstable_Long_IsCompact((PyLongObject*)x)) return PyUnstable_Long_CompactValue((PyLongObject*)x);
    #endif
        int overflow;
        long long value = PyLong_AsLongLongAndOverflow(x, &overflow);
        return overflow ? PY_SSIZE_T_MAX / 4 : value;
    }
    static inline int overwrite_float(PyObject* held, double x) {
        if (!PyFloat_CheckExact(held) || Py_REFCNT(held) != 1) return 0;
        ((PyFloatObject*)held)->ob_fval = x;
        return 1;
    }
    """
    PyObject* LENT(PyObject*) noexcept  # Cython passes its result on without counting a reference
    double _float_value "PyFloat_AS_DOUBLE"(PyObject*)
    Py_ssize_t _int_value "int_value"(PyObject*)
    bint overwrite_float(PyObject*, double)
    bint HAS_EXTENDED
    void WITHIN(Py_ssize_t, Py_ssize_t)
    Py_ssize_t references "Py_REFCNT"(object)
    Py_ssize_t _count "Py_REFCNT"(PyObject*)
    PyObject* _item "PyList_GET_ITEM"(object, Py_ssize_t)

ctypedef long double Extended

cdef enum:
    RAW, LOGICAL, INTEGER, DOUBLE, COMPLEX, TEXT, LIST
    SHORT = 2048
    HAS_CLASS = 1
    HAS_NAMES = 2
    HAS_DIM = 4
    HAS_DIMNAMES = 8
    HAS_OTHERS = 16
    LONG = 4194304

cdef class RObject:
    cdef public dict attrs

cdef class Storage(RObject):
    cdef readonly int tag
    cdef bint is_malloced
    cdef Py_ssize_t count
    cdef readonly Py_ssize_t capacity
    cdef void* start  # NULL until the elements can be read here
    cdef object array
    cdef object room  # a longer array, of which a vector that has grown is the front
    cdef readonly object compute
    cdef double small[4]

cdef int allocate(Storage v, int tag, Py_ssize_t count) except -1
cdef int hold(Storage v, int tag, object data) except -1
cdef int defer(Storage v, int tag, Py_ssize_t count, object compute) except -1
cdef int share(Storage v, Storage source) except -1
cdef int prepare(Storage v) except -1
cdef int lengthen(Storage v, Py_ssize_t count) except -1
cdef bint owns_storage(Storage v) noexcept
cdef list texts_of(Storage v)
cdef int make_pool(type kind) except -1
cdef object from_pool(type kind)
cdef list spare_list(Py_ssize_t count)
cdef list spare_copy(list items)
cdef void recycle(list items) noexcept
cdef int traits_of(dict attrs) noexcept
cdef void forget_traits(dict attrs) noexcept
cdef bint running_low() noexcept
cpdef int lend_recursion() noexcept
cpdef void return_recursion(int lent) noexcept
cdef int let_python_run() except -1

cdef inline Py_ssize_t size(Storage v) noexcept:
    return len(<list>LENT(<PyObject*>v.array)) if v.tag == LIST and v.start else v.count

cdef inline Py_ssize_t ready(Storage v) except -1:
    if not v.start:
        prepare(v)
    return size(v)

cdef inline list items_of(Storage v):
    if not v.start:
        prepare(v)
    return <list>v.array

cdef inline Py_ssize_t _width(int tag) noexcept:
    return 8 if tag == DOUBLE else 4 if tag == INTEGER else 16 if tag == COMPLEX else 1

cdef inline double double_at(Storage v, Py_ssize_t at) noexcept:
    WITHIN(at * 8, v.count * _width(v.tag))
    return (<double*>v.start)[at]

cdef inline void set_double(Storage v, Py_ssize_t at, double x) noexcept:
    WITHIN(at * 8, v.count * _width(v.tag))
    (<double*>v.start)[at] = x

cdef inline Py_ssize_t int_at(Storage v, Py_ssize_t at) noexcept:
    WITHIN(at * 4, v.count * _width(v.tag))
    return (<int*>v.start)[at]

cdef inline void set_int(Storage v, Py_ssize_t at, Py_ssize_t x) noexcept:
    WITHIN(at * 4, v.count * _width(v.tag))
    (<int*>v.start)[at] = <int>x

cdef inline Py_ssize_t flag_at(Storage v, Py_ssize_t at) noexcept:
    WITHIN(at, v.count)
    return (<signed char*>v.start)[at]

cdef inline void set_flag(Storage v, Py_ssize_t at, Py_ssize_t x) noexcept:
    WITHIN(at, v.count)
    (<signed char*>v.start)[at] = <signed char>x

cdef inline object text_at(Storage v, Py_ssize_t at):
    WITHIN(at, v.count if v.tag == TEXT else 0)
    return <object>(<PyObject**>v.start)[at]

cdef inline void set_text(Storage v, Py_ssize_t at, object x) noexcept:
    WITHIN(at, v.count if v.tag == TEXT else 0)
    cdef PyObject* old = (<PyObject**>v.start)[at]
    Py_INCREF(x)
    (<PyObject**>v.start)[at] = <PyObject*>x
    Py_XDECREF(old)

cdef inline void copy_numbers(
    Storage to, Py_ssize_t at, Storage source, Py_ssize_t first, Py_ssize_t count
) noexcept:
    cdef Py_ssize_t width = _width(to.tag)
    WITHIN(at + count, to.count + 1)
    WITHIN(first + count, source.count + 1 if source.tag == to.tag else 0)
    memcpy(<char*>to.start + at * width, <char*>source.start + first * width, count * width)

cdef inline Py_ssize_t holders(list items, Py_ssize_t at) noexcept:
    WITHIN(at, len(items))
    return _count(_item(items, at))

cdef inline bint overwritten(list items, Py_ssize_t at, double x) noexcept:
    WITHIN(at, len(items))
    return overwrite_float(_item(items, at), x)

cdef inline Py_ssize_t truncated(double x) noexcept:
    return <Py_ssize_t>x

cdef inline double divide(double x, double y) noexcept:
    return cython.cdiv(x, y)

cdef inline Extended widened(double x) noexcept:
    return x

cdef inline double narrowed(Extended x) noexcept:
    return <double>x

ctypedef double (*_Sampler)(void*, long long, double, double, double) noexcept
ctypedef long long _Word
ctypedef _Word (*_OfTwo)(void*, _Word, void*, _Word, _Word, _Word, _Word, _Word) noexcept
ctypedef _Word (*_OfThree)(void*, _Word, void*, _Word, void*, _Word, _Word, _Word, _Word) noexcept

cdef inline double call_sampler(
    Py_ssize_t address, Storage state, double a, double b, double c
) noexcept:
    return (<_Sampler>address)(state.start, state.count, a, b, c)

cdef inline Py_ssize_t call_filler(
    Py_ssize_t address, Storage a, Storage b, Storage c, _Word i, _Word j, _Word k, _Word m
) noexcept:
    if c is None:
        return (<_OfTwo>address)(a.start, a.count, b.start, b.count, i, j, k, m)
    return (<_OfThree>address)(a.start, a.count, b.start, b.count, c.start, c.count, i, j, k)

ctypedef double (*_Dot)(_Word, void*, _Word, void*, _Word) noexcept
ctypedef void (*_Gemv)(
    int, int, _Word, _Word, double, void*, _Word, void*, _Word, double, void*, _Word
) noexcept
ctypedef void (*_Gemm)(
    int, int, int, _Word, _Word, _Word, double, void*, _Word, void*, _Word, double, void*, _Word
) noexcept

ctypedef void (*_Syrk)(int, int, int, _Word, _Word, double, void*, _Word, double, void*, _Word) noexcept
ctypedef void (*_Gesv)(_Word*, _Word*, void*, _Word*, void*, void*, _Word*, _Word*) noexcept

cdef inline bint solve_system(Py_ssize_t gesv, Storage a, Storage b, Storage pivots) noexcept:
    cdef _Word n = pivots.count, sides = b.count // pivots.count, status = 0
    WITHIN(n * n - 1, a.count)
    (<_Gesv>gesv)(&n, &sides, a.start, &n, pivots.start, b.start, &n, &status)
    return status == 0

cdef inline int multiply(
    tuple routines, Storage out, Storage a, Storage b, _Word m, _Word k, bint crossed
) except -1:
    cdef _Word n = b.count // k, high = k if crossed else m
    WITHIN(m * k - 1, a.count)
    WITHIN(m * n - 1, out.count)
    if m == 1 and n == 1:
        set_double(out, 0, (<_Dot><Py_ssize_t>routines[0])(k, b.start, 1, a.start, 1))
    elif crossed and a is b:  # 102 is column-major, 111 as it is, 112 transposed, 121 upper
        (<_Syrk><Py_ssize_t>routines[3])(102, 121, 112, m, k, 1, a.start, k, 0, out.start, m)
    elif n == 1:
        (<_Gemv><Py_ssize_t>routines[1])(
            102, 111 + crossed, high, m + k - high, 1, a.start, high, b.start, 1, 0, out.start, 1
        )
    elif m == 1:
        (<_Gemv><Py_ssize_t>routines[1])(102, 112, k, n, 1, b.start, k, a.start, 1, 0, out.start, 1)
    else:
        (<_Gemm><Py_ssize_t>routines[2])(
            102, 111 + crossed, 111, m, n, k, 1, a.start, high, b.start, k, 0, out.start, m
        )
