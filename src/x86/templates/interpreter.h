// The template interpreter, as the rest of the VM sees it. See docs/interpreter.md.
#ifndef CORTADO_X86_TEMPLATES_INTERPRETER_H
#define CORTADO_X86_TEMPLATES_INTERPRETER_H

#include "runtime/frame.h"
#include "x86/templates/codelets.h"

// Generates the interpreter and the stubs, and fills `engine`. The heap must be initialised. `saved` is as for
// codelets_install.
void template_interpreter_install(const SavedCodelets *saved);

// The entry of a method that has bytecode. Reaches no safepoint.
const void *template_interpreter_entry(const Method *method);
// Whether that entry checks the stack before it builds the frame. The method has been through method_prepare.
bool template_interpreter_frame_is_large(const Method *method);
// Takes the pending exception to the handler at the frame's position. Needs only RBP.
const void *template_interpreter_catch_entry(void);

// For deoptimisation, which rebuilds interpreted frames. None of these reaches a safepoint.
// A one-slot value on an operand stack must be zero-extended. Java frames are aligned to 8 bytes only.

// FrameHeader.code for a frame of this method. Prepares the method if it has never been interpreted.
MetaOffset template_interpreter_code(const Method *method);
// The return address of the invoke at `bci`. It lies just below the operand stack, less the arguments.
const void *template_interpreter_return_address(const Method *method, uint32_t bci);
// Executes the instruction at the frame's position. Needs RBP, and RSP at the top of the operand stack.
const void *template_interpreter_resume_entry(void);
// Throws the pending exception at the frame's position. Needs RBP, and RSP no higher than local 0.
const void *template_interpreter_throw_entry(void);

#endif
