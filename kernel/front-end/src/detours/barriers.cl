// llvm-spirv crashes on the flags of a barrier or a fence if they are not constant, or loses them.
// The simulator knows these functions by their names.
void clbook_barrier(uint flags);
void clbook_sub_group_barrier(uint flags);
void clbook_fence(uint flags);
#define barrier(flags) clbook_barrier(flags)
#define mem_fence(flags) clbook_fence(flags)
#define read_mem_fence(flags) clbook_fence(flags)
#define write_mem_fence(flags) clbook_fence(flags)
#if __OPENCL_C_VERSION__ >= 200
#define work_group_barrier(flags, ...) clbook_barrier(flags)
#define sub_group_barrier(flags, ...) clbook_sub_group_barrier(flags)
#define atomic_work_item_fence(flags, order, scope) ((void)(order), (void)(scope), clbook_fence(flags))
#endif
