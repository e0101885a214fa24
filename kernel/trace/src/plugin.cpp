// An Oclgrind plug-in that writes a line to stderr for each access to global or local memory.
// events.rs reads those lines.
//
// It is compiled with -fno-access-control, since Oclgrind has no public way to list a group's local
// variables or to run one group alone.

#include <oclgrind/Context.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

// LLVM's stable C interface, declared here so that its headers need not be installed.
extern "C" {
const char *LLVMGetValueName2(const void *value, size_t *length);
unsigned LLVMGetDebugLocLine(const void *instruction);
const void *LLVMIsAGlobalVariable(const void *value);
const void *LLVMGlobalGetValueType(const void *global);
int LLVMGetTypeKind(const void *type);
unsigned LLVMGetArrayLength(const void *type);
const void *LLVMGetElementType(const void *type);
}

using namespace oclgrind;

namespace {

constexpr int ARRAY_TYPE_KIND = 11;

class Tracer : public Plugin {
public:
    using Plugin::Plugin;

    bool isThreadSafe() const override { return false; }

    void kernelBegin(const KernelInvocation *invocation) override {
        auto &groups = const_cast<KernelInvocation *>(invocation)->m_workGroups;
        const char *only = getenv("CLBOOK_TRACE_GROUP");
        if (only && groups.size() > 1) groups = {groups.at(strtoull(only, nullptr, 10))};
        launch = invocation;
        emit("kernel");
    }

    void kernelEnd(const KernelInvocation *) override { flush(); }

    void workGroupBegin(const WorkGroup *group) override {
        emit("group", linear(group->getGroupID(), launch->getNumGroups()));
        for (const auto &[value, address] : group->m_localAddresses) {
            size_t length, count = 1, columns = 0;
            const char *name = LLVMGetValueName2(value, &length);
            // A parameter has no type worth asking: the launch knows what it points to.
            const void *type = LLVMIsAGlobalVariable(value) ? LLVMGlobalGetValueType(value) : nullptr;
            int dimensions = 0;
            for (; type && LLVMGetTypeKind(type) == ARRAY_TYPE_KIND; type = LLVMGetElementType(type)) {
                count *= columns = LLVMGetArrayLength(type);
                dimensions++;
            }
            size_t bytes = group->getLocalMemory()->getBuffer(address)->size;
            emit("local", address, bytes, count, dimensions == 2 ? columns : 0, std::string(name, length));
        }
    }

    void workGroupBarrier(const WorkGroup *, uint32_t fences) override { emit("barrier", fences); }

    void memoryLoad(const Memory *memory, const WorkItem *item, size_t address, size_t size) override {
        access("read", memory, item, address, size);
    }

    void memoryStore(const Memory *memory, const WorkItem *item, size_t address, size_t size,
                     const uint8_t *) override {
        access("write", memory, item, address, size);
    }

    // Every atomic operation loads, and one that stores does so in the same step.
    void memoryAtomicLoad(const Memory *memory, const WorkItem *item, AtomicOp, size_t address,
                          size_t size) override {
        access("atomic", memory, item, address, size);
    }

    // These two are async_work_group_copy.
    void memoryLoad(const Memory *memory, const WorkGroup *, size_t address, size_t size) override {
        access("read", memory, nullptr, address, size);
    }

    void memoryStore(const Memory *memory, const WorkGroup *, size_t address, size_t size,
                     const uint8_t *) override {
        access("write", memory, nullptr, address, size);
    }

private:
    const KernelInvocation *launch = nullptr;
    std::string pending;

    static size_t linear(Size3 id, Size3 size) { return id.x + size.x * (id.y + size.y * id.z); }

    void access(const char *kind, const Memory *memory, const WorkItem *item, size_t address, size_t size) {
        if (memory->getAddressSpace() == AddrSpacePrivate) return;
        const char *space = memory->getAddressSpace() == AddrSpaceLocal ? "local" : "global";
        if (!item) return emit(kind, space, address, size, "-", 0);
        emit(kind, space, address, size, linear(item->getLocalID(), launch->getLocalSize()),
             LLVMGetDebugLocLine(item->getCurrentInstruction()));
    }

    static std::string word(const std::string &text) { return text; }
    static std::string word(size_t number) { return std::to_string(number); }
    static std::string word(int number) { return std::to_string(number); }
    static std::string word(unsigned number) { return std::to_string(number); }

    // The first character sets these lines apart from Oclgrind's own messages.
    template <typename... Words> void emit(const char *event, const Words &...words) {
        pending += '\x1e' + (std::string(event) + ... + (' ' + word(words))) + '\n';
        if (pending.size() > 32768) flush();
    }

    void flush() {
        std::cerr << pending;
        pending.clear();
    }
};

std::map<Context *, Tracer *> tracers;

} // namespace

extern "C" bool initializePlugins(Context *context) {
    context->registerPlugin(tracers[context] = new Tracer(context));
    return true;
}

extern "C" void releasePlugins(Context *context) {
    context->unregisterPlugin(tracers[context]);
    delete tracers[context];
    tracers.erase(context);
}
