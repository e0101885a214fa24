// The definitions that precompiled.hpp leaves out.
template <class T, unsigned I> struct clbook_field {
    static decltype(__builtin_field_type(T, I)) value;
};
template <class T, unsigned I> struct clbook_base {
    static decltype(__builtin_base_type(T, I)) value;
};
template <class T> struct clbook_parts {
    static constexpr unsigned fields = __builtin_num_fields(T), bases = __builtin_num_bases(T);
};
