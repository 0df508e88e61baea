// The text of report.html, as a C string.
    .section .rodata
    .globl report_page
    .hidden report_page
report_page:
    .incbin "recorder/report.html"
    .byte 0

    .section .note.GNU-stack, "", @progbits
