"""Has the kernel keep a process within what its project may reach. It needs no Django, so a job can use it."""
