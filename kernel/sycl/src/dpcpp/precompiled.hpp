// The device pass crashes on reading these four built-ins from a precompiled header. So sycl.hpp gets
// templates in their place, which builtins.hpp defines afterwards.
template <class T, unsigned I> struct clbook_field;
template <class T, unsigned I> struct clbook_base;
template <class T> struct clbook_parts;
#define __builtin_field_type(T, I) clbook_field<T, I>::value
#define __builtin_base_type(T, I) clbook_base<T, I>::value
#define __builtin_num_fields(T) clbook_parts<T>::fields
#define __builtin_num_bases(T) clbook_parts<T>::bases
#include <sycl/sycl.hpp>
#undef __builtin_field_type
#undef __builtin_base_type
#undef __builtin_num_fields
#undef __builtin_num_bases
