package helm

import (
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/mask"
	"kubego/module_utils/helm/internal/valuemap"
	"kubego/module_utils/manifest"
	"kubego/module_utils/text"
)

// Hide masks, in the release's diffs and in the plan, the paths of hidden_fields and the values of the task's vaulted values_files.
// What was hidden when a revision was made is masked in any case.
func (r *Release) Hide(task *ansible.Task, hiddenFields []string) error {
	r.mask = &mask.Mask{}
	for _, file := range task.Attachments("values_files") {
		data, _ := task.Vaulted(file.Path)
		if len(data) > maxValuesBytes {
			continue
		}
		// A file that cannot be read fails an install or upgrade later on, and an uninstall does not need it.
		data, _ = text.Decode(data)
		if documents, _ := manifest.Dictionaries(file.Path, data); len(documents) > 0 {
			r.mask.AddVaulted(valuemap.AsStored(documents[0]))
		}
	}
	return r.mask.AddFields(hiddenFields)
}

// warnOfUnmatchedFields catches a mistyped path, which would show what it was meant to hide.
func (s session) warnOfUnmatchedFields() {
	if paths := s.Mask.Unmatched(); len(paths) > 0 {
		s.Task.Warn("hidden_fields hides nothing at %s, which is neither in the values of %s nor in its objects.", strings.Join(paths, ", "), s.Title())
	}
}
