#include "fiber.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>

enum { STACK_BYTES = 1 << 20, GUARD_BYTES = 1 << 16, SLOT_BYTES = GUARD_BYTES + STACK_BYTES };

#define POOL_BYTES ((size_t)FRITI_MAX_FIBERS * SLOT_BYTES)

/* These exist only in a program that runs under AddressSanitizer. */
#define WEAK __attribute__((weak, visibility("default")))
WEAK void __sanitizer_start_switch_fiber(void **fake_stack, const void *stack, size_t bytes);
WEAK void __sanitizer_finish_switch_fiber(void *fake_stack, const void **stack, size_t *bytes);
WEAK void *__asan_get_current_fake_stack(void);
WEAK void *__asan_addr_is_in_fake_stack(void *fake_stack, void *p, void **begin, void **end);

/* ---- Stacks ---- */

/* A thread reserves addresses for all its stacks at once, and keeps them until it ends. */
static _Thread_local char *pool;
static _Thread_local int usable_stacks;
static pthread_key_t pool_key;

static void release_pool(void *memory)
{
    munmap(memory, POOL_BYTES);
}

static void create_pool_key(void)
{
    pthread_key_create(&pool_key, release_pool);
}

static char *stack_at(int index)
{
    return pool + (size_t)index * SLOT_BYTES + GUARD_BYTES;
}

static bool provide_stacks(int count)
{
    if (!pool) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        void *memory =
            mmap(NULL, POOL_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (memory == MAP_FAILED) return false;
        pool = memory;
        pthread_once(&once, create_pool_key);
        pthread_setspecific(pool_key, pool);
    }
    for (; usable_stacks < count; usable_stacks++)
        if (mprotect(stack_at(usable_stacks), STACK_BYTES, PROT_READ | PROT_WRITE)) return false;
    return true;
}

bool friti_fibers_own(const void *p)
{
    if (pool && (uintptr_t)p - (uintptr_t)pool < POOL_BYTES) return true;
    return __asan_addr_is_in_fake_stack &&
           __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), (void *)p, NULL, NULL);
}

/* ---- Registers ---- */

#ifdef __x86_64__

/* swapcontext would do, but for a system call that costs a hundred times as much as this. */
void friti_swap_registers(friti_registers *save, const friti_registers *load);
__asm__(".pushsection .text\n"
        ".globl friti_swap_registers\n"
        ".hidden friti_swap_registers\n"
        ".type friti_swap_registers, @function\n"
        "friti_swap_registers:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov (%rsi), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".size friti_swap_registers, . - friti_swap_registers\n"
        ".popsection");

/* Six registers, the address to go to, and a null return address that ends a backtrace. */
static void start_registers(friti_registers *registers, char *stack, void (*start)(void))
{
    uintptr_t *frame = (uintptr_t *)(stack + STACK_BYTES) - 8;
    for (int i = 0; i < 8; i++)
        frame[i] = i == 6 ? (uintptr_t)start : 0;
    *registers = frame;
}

#else

#define friti_swap_registers swapcontext

static void start_registers(friti_registers *registers, char *stack, void (*start)(void))
{
    getcontext(registers);
    registers->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    registers->uc_link = NULL;
    makecontext(registers, start, 0);
}

#endif

/* ---- Switching ---- */

static _Thread_local friti_fiber *leaving, *entering;

/* This is also how the bounds of the thread's own stack become known. */
static void finish_switch(void *fake_stack)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, &leaving->stack, &leaving->stack_bytes);
}

FRITI_LAST_FRAME static void start(void)
{
    finish_switch(NULL);
    entering->entry();
}

bool friti_fiber_prepare(friti_fiber *fiber, int index, void (*entry)(void))
{
    if (!provide_stacks(index + 1)) return false;
    fiber->entry = entry;
    fiber->stack = stack_at(index);
    fiber->stack_bytes = STACK_BYTES;
    start_registers(&fiber->registers, stack_at(index), start);
    return true;
}

FRITI_LAST_FRAME void friti_fiber_switch(friti_fiber *from, friti_fiber *to, bool ended)
{
    if (from == to) return;
    void *fake_stack = NULL;
    leaving = from;
    entering = to;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(ended ? NULL : &fake_stack, to->stack, to->stack_bytes);
    friti_swap_registers(&from->registers, &to->registers);
    finish_switch(fake_stack);
}
