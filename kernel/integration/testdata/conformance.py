"""Jupyter's own test suite for kernels, given samples of Go."""

import unittest

import jupyter_kernel_test


class AssayTests(jupyter_kernel_test.KernelTests):
    kernel_name = "assay"
    language_name = "go"
    file_extension = ".go"

    code_hello_world = 'import "fmt"\nfmt.Println("hello, world")'
    code_stderr = 'import ("fmt"; "os")\nfmt.Fprintln(os.Stderr, "oops")'
    code_generate_error = 'panic("oops")'
    code_execute_result = [
        {"code": "6 * 7", "result": "42"},
        {"code": 'display.HTML("<b>a</b>")', "mime": "text/html", "result": "<b>a</b>"},
    ]
    code_display_data = [
        {"code": 'Display(display.HTML("<b>a</b>"))', "mime": "text/html"},
        {"code": 'Display(display.PNG([]byte("a")))', "mime": "image/png"},
    ]
    code_inspect_sample = "Display"
    completion_samples = [{"text": "display.Mat", "matches": {"Math"}}]
    complete_code_samples = ["1", "x := 1", "func f() {}", "%who", "?Load"]
    incomplete_code_samples = ["func f() {", "x := 1 +", "s := `text"]
    invalid_code_samples = ["x := 1)", "1 2"]


if __name__ == "__main__":
    unittest.main()
