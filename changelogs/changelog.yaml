ancestor: null
releases:
  0.1.0:
    release_date: "2026-12-25"
    changes:
      release_summary: The modules of kubernetes.core as static Go binaries.
