"""What each DLTI property means, for hovers and completions."""

MEANINGS = {
    "endianness": 'The byte order: "little" or "big".',
    "alloca_memory_space": "The memory space of stack allocations.",
    "program_memory_space": "The memory space that holds functions.",
    "global_memory_space": "The memory space of global variables.",
    "default_memory_space": "The memory space whose `!ptr.ptr` entry serves unlisted spaces.",
    "stack_alignment": "The natural alignment of the stack, in bits; 0 leaves it open.",
    "mangling_mode": 'How symbols are mangled, as one letter: "e" for ELF, "o" for Mach-O, ...',
    "legal_int_widths": (
        "The integer widths that the target handles natively, as `array<i32: ...>`."
    ),
    "function_pointer_alignment": "The alignment of function pointers, in bits.",
}
