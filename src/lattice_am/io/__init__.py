"""Files and the machine: safe writing, the archive, and the memory and CPUs at hand."""
