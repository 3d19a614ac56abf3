title: kubego.core
changes_file: changelog.yaml
changes_format: combined
changelog_filename_template: ../CHANGELOG.rst
keep_fragments: false
notesdir: fragments
prelude_section_name: release_summary
prelude_section_title: Release Summary
sections:
  - [major_changes, Major Changes]
  - [minor_changes, Minor Changes]
  - [breaking_changes, Breaking Changes]
  - [deprecated_features, Deprecated Features]
  - [security_fixes, Security Fixes]
  - [bugfixes, Bugfixes]
  - [known_issues, Known Issues]
