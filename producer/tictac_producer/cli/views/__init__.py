"""What people see in the terminal: tables, boards, jobs, standings and dry runs."""
