# Elements lie inside the object (to 32 bytes), in a malloc'd block, or in a numpy array.
cimport cython
from cpython.dict cimport PyDict_Next
from cpython.mem cimport PyMem_Free, PyMem_Malloc

from cpython.object cimport PyTypeObject

import numpy as np

cdef extern from *:
    """
    #define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
    #define NPY_TARGET_VERSION NPY_2_0_API_VERSION
    #include <numpy/ndarrayobject.h>
    static const int TYPES[] = {NPY_UINT8, NPY_INT8, NPY_INT32, NPY_DOUBLE, NPY_CDOUBLE, NPY_OBJECT};
    #define ARRAY(x) ((PyArrayObject*)(x))
    #define array_start(x) PyArray_DATA(ARRAY(x))
    #define is_flat(x) (PyArray_Check(x) && PyArray_NDIM(ARRAY(x)) == 1)
    #define array_length(x) PyArray_DIM(ARRAY(x), 0)
    #define is_dense(x, tag) \\
        (PyArray_ISCARRAY_RO(ARRAY(x)) && PyArray_EquivTypenums(PyArray_TYPE(ARRAY(x)), TYPES[tag]))
    #define is_packed(x, kind) (PyArray_ISCARRAY_RO(ARRAY(x)) && PyArray_EquivTypenums(PyArray_TYPE(ARRAY(x)), \\
        kind == 'F' ? NPY_DOUBLE : kind == 'I' ? NPY_INT64 : kind == 'J' ? NPY_INT32 : kind == 'U' ? NPY_UINT32 : NPY_UINT8))
    #define is_private(x) PyArray_CHKFLAGS(ARRAY(x), NPY_ARRAY_OWNDATA | NPY_ARRAY_WRITEABLE)
    #define list_start(x) (((PyListObject*)(x))->ob_item)
    static PyObject* new_array(int tag, npy_intp n) { return PyArray_SimpleNew(1, &n, TYPES[tag]); }

    #ifdef _WIN32
    __declspec(dllimport) void __stdcall GetCurrentThreadStackLimits(size_t*, size_t*);
    static size_t stack_end(void) { size_t low, high; GetCurrentThreadStackLimits(&low, &high); return low; }
    #elif defined(__APPLE__)
    static size_t stack_end(void) {
        return (size_t)pthread_get_stackaddr_np(pthread_self()) - pthread_get_stacksize_np(pthread_self());
    }
    #else
    static size_t stack_end(void) {
        static __thread void* end;
        pthread_attr_t attributes;
        size_t size;
        if (!end && !pthread_getattr_np(pthread_self(), &attributes)) {
            pthread_attr_getstack(&attributes, &end, &size);
            pthread_attr_destroy(&attributes);
        }
        return (size_t)end;
    }
    #endif
    #ifdef _MSC_VER
    #include <intrin.h>
    #define stack_left() ((size_t)_AddressOfReturnAddress() - stack_end())
    #else
    #define stack_left() ((size_t)__builtin_frame_address(0) - stack_end())
    #endif

    #if PY_VERSION_HEX < 0x030C0000
    #define FRAMES_LEFT (PyThreadState_Get()->recursion_remaining)
    #else
    #define FRAMES_LEFT (PyThreadState_Get()->py_recursion_remaining)
    #endif
    #if PY_VERSION_HEX >= 0x030C0000 && PY_VERSION_HEX < 0x030E0000
    #define C_CALLS_LEFT (PyThreadState_Get()->c_recursion_remaining)
    #else
    #define C_CALLS_LEFT 1000
    #endif
    """
    int _import_array() except -1
    void* array_start(object)
    bint is_flat(object)
    Py_ssize_t array_length(object)
    bint is_dense(object, int)
    bint is_packed(object, char)
    bint is_private(object)
    void* list_start(object)
    object new_array(int, Py_ssize_t)
    size_t stack_left()
    int FRAMES_LEFT, C_CALLS_LEFT

# Making and freeing an object through Python costs more than most operations on it.
cdef extern from *:
    """
    enum { MOST_POOLS = 16, MOST_SPARE = 256, DEEPEST_FREE = 200, LONGEST_SPARE = 24, SPARE_LISTS = 32 };
    typedef struct {
        PyTypeObject* type;
        destructor usual_free;
        void (*release)(PyObject*);
        PyObject *blank, *spare[MOST_SPARE];
        int count, field_count, fields[16];  /* the words of an instance that hold objects */
    } Pool;
    static Pool pools[MOST_POOLS];
    static PyTypeObject* pooled_types[MOST_POOLS];
    static int pool_count, freeing_depth;
    static PyObject* waiting;  /* to be freed; linked through their reference counts */

    static inline Pool* pool_of(PyTypeObject* type) {
        for (int at = 0; at < pool_count; at++) if (pooled_types[at] == type) return pools + at;
        return NULL;
    }
    static inline void empty_into(Pool* pool, PyObject* x) {
        if (pool->release) pool->release(x);
        for (int at = 0; at < pool->field_count; at++) {
            PyObject** field = (PyObject**)x + pool->fields[at];
            if (*field != Py_None) Py_SETREF(*field, Py_NewRef(Py_None));
        }
        if (pool->count < MOST_SPARE) pool->spare[pool->count++] = x;
        else { PyObject_GC_Track(x); pool->usual_free(x); }
    }
    static void free_to_pool(PyObject* x) {
        Pool* pool = pool_of(Py_TYPE(x));
        if (!pool) {  /* an instance of a subclass */
            PyTypeObject* base = Py_TYPE(x);
            while (!(pool = pool_of(base))) base = base->tp_base;
            pool->usual_free(x);
            return;
        }
        PyObject_GC_UnTrack(x);
        if (freeing_depth > DEEPEST_FREE) {  /* a long chain must not be freed by recursion */
            memcpy(x, &waiting, sizeof waiting);
            waiting = x;
            return;
        }
        freeing_depth++;
        empty_into(pool, x);
        while (waiting && freeing_depth == 1) {
            x = waiting;
            memcpy(&waiting, x, sizeof waiting);
            memset(x, 0, sizeof waiting);
            empty_into(pool_of(Py_TYPE(x)), x);
        }
        freeing_depth--;
    }
    static void add_pool(PyObject* blank, void (*release)(PyObject*)) {
        Pool* pool = pools + pool_count;
        pool->type = pooled_types[pool_count++] = Py_TYPE(blank);
        pool->usual_free = pool->type->tp_dealloc;
        pool->type->tp_dealloc = free_to_pool;
        pool->release = release;
        pool->blank = Py_NewRef(blank);
        for (int word = 2; word < pool->type->tp_basicsize / (int)sizeof(void*); word++)
            if (((PyObject**)blank)[word] == Py_None && pool->field_count < 16) pool->fields[pool->field_count++] = word;
    }
    static inline PyObject* take_spare(PyTypeObject* type, PyObject* no_arguments) {
        Pool* pool = pool_of(type);
        if (!pool->count) return type->tp_new(type, no_arguments, NULL);
        PyObject* x = pool->spare[--pool->count];
        /* It already has as many references to None as the blank has. */
        memcpy(x + 1, pool->blank + 1, type->tp_basicsize - sizeof(PyObject));
        Py_SET_REFCNT(x, 1);
        PyObject_GC_Track(x);
        return x;
    }

    static PyObject* lists[LONGEST_SPARE + 1][SPARE_LISTS];  /* by length; they hold only None */
    static int list_counts[LONGEST_SPARE + 1];
    static inline PyObject* take_list(Py_ssize_t n) {
        if (n <= LONGEST_SPARE && list_counts[n]) return lists[n][--list_counts[n]];
        PyObject* items = PyList_New(n);
        for (Py_ssize_t at = 0; items && at < n; at++) PyList_SET_ITEM(items, at, Py_NewRef(Py_None));
        return items;
    }
    static inline void keep_list(PyObject* items) {
        Py_ssize_t n = PyList_GET_SIZE(items);
        if (Py_REFCNT(items) != 1 || n > LONGEST_SPARE) return;
        for (Py_ssize_t at = 0; at < n; at++)
            if (list_start(items)[at] != Py_None) Py_SETREF(list_start(items)[at], Py_NewRef(Py_None));
        if (list_counts[n] < SPARE_LISTS) lists[n][list_counts[n]++] = Py_NewRef(items);
    }
    """
    enum: MOST_POOLS
    int pool_count
    void add_pool(object, void (*)(PyObject*) noexcept)
    object take_spare(PyTypeObject*, tuple)
    object take_list(Py_ssize_t)
    void keep_list(object)

_import_array()

cdef enum:
    MALLOC_LIMIT = 32768  # bytes
    STACK_RESERVE = 1048576  # bytes, for library code that does not look
    FRAME_SIZE = 1536  # the most C stack that one level of Python's recursion is taken to use
    FRAME_RESERVE = 300
    MOST_ARGUMENTS = 64

cdef tuple DTYPES = (np.uint8, np.int8, np.int32, np.float64, np.complex128, object)
cdef object bytecode = eval("lambda: None")


cdef inline void release(Storage v) noexcept:
    if v.is_malloced:
        PyMem_Free(v.start)
    v.is_malloced, v.start = False, NULL


cdef class RObject:
    pass


cdef class Storage(RObject):
    def __dealloc__(self):
        release(self)

    @property
    def data(self):
        cdef Py_ssize_t at
        if self.compute is not None:
            hold(self, self.tag, self.compute())
        if self.tag == TEXT and type(self.array) is list:
            array = new_array(TEXT, self.count)
            for at in range(self.count):
                Py_XDECREF((<PyObject**>array_start(array))[at])
                Py_INCREF(<object>_item(self.array, at))
                (<PyObject**>array_start(array))[at] = _item(self.array, at)
            hold(self, TEXT, array)
        elif self.array is None and self.room is not None:
            self.array = self.room[: self.count]
        elif self.array is None:
            array = new_array(self.tag, self.count)
            memcpy(array_start(array), self.start, self.count * _width(self.tag))
            hold(self, self.tag, array)
        return self.array

    def reserve(self, Py_ssize_t capacity):
        ready(self)
        if self.room is None or capacity > self.capacity:
            move_to_room(self, max(capacity, self.count))

    def resize(self, Py_ssize_t count):
        if self.room is None or not 0 <= count <= self.capacity:
            raise ValueError("there is no room")
        self.count, self.array = count, None


cdef int move_to_room(Storage v, Py_ssize_t capacity) except -1:
    room = new_array(v.tag, capacity)
    memcpy(array_start(room), v.start, v.count * _width(v.tag))
    release(v)
    v.start, v.capacity, v.room, v.array = array_start(room), capacity, room, None


cdef int allocate(Storage v, int tag, Py_ssize_t count) except -1:
    cdef Py_ssize_t size = count * _width(tag)
    if tag >= TEXT:
        return hold(v, tag, [None] * count)
    if size > MALLOC_LIMIT:
        return hold(v, tag, new_array(tag, count))
    v.tag, v.count, v.capacity = tag, count, count
    if size <= 32:
        v.start = v.small
    else:
        v.start = PyMem_Malloc(size)
        if not v.start:
            raise MemoryError
        v.is_malloced = True


cdef int hold(Storage v, int tag, object data) except -1:
    if tag == LIST and type(data) is not list:
        data = list(data)
    cdef bint is_array = type(data) is not list and is_flat(data)
    cdef Py_ssize_t count = array_length(data) if is_array else len(data)
    release(v)
    if tag >= TEXT and type(data) is list:
        v.start = list_start(data) if count else v.small
    elif is_array and is_dense(data, tag):
        v.start = array_start(data)
    v.tag, v.count, v.capacity = tag, count, count
    v.array, v.room, v.compute = data, None, None


cdef int defer(Storage v, int tag, Py_ssize_t count, object compute) except -1:
    v.tag, v.count, v.compute = tag, count, compute


cdef int share(Storage v, Storage source) except -1:
    if source.tag == LIST:
        hold(v, LIST, items_of(source))
    elif source.start and source.count <= 32 and source.tag < TEXT:
        allocate(v, source.tag, source.count)
        copy_numbers(v, 0, source, 0, source.count)
    elif source.tag == TEXT and type(source.array) is list:
        hold(v, TEXT, source.array)
    else:
        hold(v, source.tag, source.data)


cdef int prepare(Storage v) except -1:
    if v.compute is not None:
        hold(v, v.tag, v.compute())
    if not v.start:
        hold(v, v.tag, np.array(v.array, DTYPES[v.tag]).ravel())


cdef int lengthen(Storage v, Py_ssize_t count) except -1:
    if v.tag >= TEXT:
        items = <list>v.array if type(v.array) is list else <list>v.array.tolist()
        while len(items) < count:
            items.append(None)
        return hold(v, v.tag, items)
    if count > v.capacity:
        move_to_room(v, 2 * count)
    v.count, v.array = count, None


cdef bint owns_storage(Storage v) noexcept:
    if v.room is not None:
        if v.array is None:
            return _count(<PyObject*>v.room) == 1
        return _count(<PyObject*>v.array) == 1 and _count(<PyObject*>v.room) == 2
    if v.array is None:
        return v.start != NULL
    return _count(<PyObject*>v.array) == 1 and v.start and (type(v.array) is list or is_private(v.array))


cdef list texts_of(Storage v):
    ready(v)
    return <list>v.array if type(v.array) is list else v.array.tolist()


cdef void release_storage(PyObject* v) noexcept:
    if (<Storage>v).is_malloced:
        PyMem_Free((<Storage>v).start)
        (<Storage>v).is_malloced = False


cdef int make_pool(type kind) except -1:
    if pool_count == MOST_POOLS:
        raise MemoryError("too many pooled classes")
    add_pool(kind.__new__(kind), &release_storage if issubclass(kind, Storage) else NULL)


cdef object from_pool(type kind):
    return take_spare(<PyTypeObject*>kind, ())


cdef list spare_list(Py_ssize_t count):
    return <list>take_list(count)


cdef list spare_copy(list items):
    cdef list copy = <list>take_list(len(items))
    cdef Py_ssize_t at
    for at in range(len(copy)):
        copy[at] = items[at]
    return copy


cdef void recycle(list items) noexcept:
    keep_list(items)


cdef list recent_attrs = [None] * 32
cdef int recent_traits[32]
cdef dict TRAITS = {"class": HAS_CLASS, "names": HAS_NAMES, "dim": HAS_DIM, "dimnames": HAS_DIMNAMES}


cdef inline Py_ssize_t place_among_recent(dict attrs) noexcept:
    return (<size_t><PyObject*>attrs >> 6) & 31


cdef int traits_of(dict attrs) noexcept:
    cdef Py_ssize_t place = place_among_recent(attrs), at = 0
    cdef PyObject* key
    cdef int traits = 0
    if attrs is None:
        return 0
    if _item(recent_attrs, place) == <PyObject*>attrs:
        return recent_traits[place]
    while PyDict_Next(attrs, &at, &key, NULL):
        name = <object>key
        traits |= HAS_NAMES if name is "names" else HAS_CLASS if name is "class" else <int>TRAITS.get(name, HAS_OTHERS)
    if traits and not traits & HAS_OTHERS:  # other attributes could keep a whole interpreter alive
        recent_traits[place] = traits
        recent_attrs[place] = attrs
    return traits


cdef void forget_traits(dict attrs) noexcept:
    if _item(recent_attrs, place_among_recent(attrs)) == <PyObject*>attrs:
        recent_attrs[place_among_recent(attrs)] = None


cdef union Slot:
    double number
    long long whole
    void* start


@cython.final
cdef class KernelCall:
    """Calls a kernel, without the GIL. rlite/numerics/kernels.py has the twin, on ctypes."""

    cdef void (*entry)(Slot*) noexcept nogil
    cdef bytes kinds
    cdef char result
    cdef str name

    def __init__(self, Py_ssize_t address, str name, str kinds, str result):
        if len(kinds) > MOST_ARGUMENTS:
            raise ValueError(f"{name} has too many parameters")
        self.entry = <void (*)(Slot*) noexcept nogil>address
        self.name, self.kinds, self.result = name, kinds.encode(), ord(result)

    def __call__(self, *args):
        cdef Slot slots[2 * MOST_ARGUMENTS + 1]
        cdef Py_ssize_t at, place = 0
        cdef char* kinds = self.kinds
        if len(args) != len(self.kinds):
            raise TypeError(f"{self.name} takes {len(self.kinds)} arguments")
        for at in range(len(args)):
            arg = args[at]
            if kinds[at] == b"f":
                slots[place].number = arg
            elif kinds[at] == b"i":
                slots[place].whole = arg if type(arg) is int else int(arg)
            elif is_flat(arg) and is_packed(arg, kinds[at]):
                slots[place].start, slots[place + 1].whole = array_start(arg), array_length(arg)
                place += 1
            elif isinstance(arg, Storage) and kinds[at] == b"F" and (<Storage>arg).tag == DOUBLE:
                slots[place + 1].whole = ready(<Storage>arg)
                slots[place].start = (<Storage>arg).start
                place += 1
            else:
                raise TypeError(f"{self.name} needs a contiguous 1-d array of its type at {at}")
            place += 1
        with nogil:
            self.entry(slots)
        if self.result == b"f":
            return slots[0].number
        return slots[0].whole if self.result == b"i" else None


cdef bint running_low() noexcept:
    return stack_left() < STACK_RESERVE or FRAMES_LEFT < FRAME_RESERVE or C_CALLS_LEFT < 200


cpdef int lend_recursion() noexcept:
    global FRAMES_LEFT
    cdef int lent = <int>min(stack_left() // FRAME_SIZE, 50000) - FRAMES_LEFT
    FRAMES_LEFT += lent
    return lent


cpdef void return_recursion(int lent) noexcept:
    global FRAMES_LEFT
    FRAMES_LEFT -= lent


cdef int let_python_run() except -1:
    bytecode()
