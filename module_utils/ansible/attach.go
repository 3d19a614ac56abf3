package ansible

// VaultedFiles returns all that the controller decrypted, for a process that carries on the task's work.
func (t *Task) VaultedFiles() []Attachment { return t.attachments["vault"] }

// SetVaultedFiles gives that process's new task what VaultedFiles returned.
func (t *Task) SetVaultedFiles(files []Attachment) {
	t.attachments = map[string][]Attachment{"vault": files}
}
