"""cuda-gdb's commands for the simulated GPU, as an extension of gdb."""
