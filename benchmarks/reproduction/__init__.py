"""The PMIVec paper's Figure 1 and Tables 1 to 3, on any corpus. See docs/reproduction.md."""
