package repository

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/repo"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/home/download"
)

// Under --check a task writes none of Helm's files. It leaves a note for each entry that it would have written,
// and the later tasks in check mode lay those over what they read.

// ErrWithheld says that a download may have failed for want of what an earlier task would have stored.
var ErrWithheld = errors.New("check mode does not hand a login, or what a no_log task stores, to a later task on another host than the controller")

// homeFile is a file or folder of Helm's that holds entries by name.
type homeFile struct{ kind, path string }

func (s Store) repositoriesFile() homeFile {
	return homeFile{"repositories", s.Settings.RepositoryConfig}
}
func (s Store) indexFolder() homeFile { return homeFile{"indexes", s.Settings.RepositoryCache} }
func (s Store) loginsFile() homeFile  { return homeFile{"logins", s.Settings.RegistryConfig} }

// notePath names the machine and not the inventory's host, since many hosts may delegate to one.
// Clones may share a host name, and containers a boot ID, which only Linux has.
func (f homeFile) notePath() []string {
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	absolute, _ := filepath.Abs(f.path)
	return []string{"helm " + f.kind, host + " " + strings.TrimSpace(string(boot)), cmp.Or(absolute, f.path)}
}

// asStored is the note of a task with check_mode: false, after which the file counts again.
const asStored = "as stored"

// note tells later tasks of an entry's new content, which is nil once it is removed.
func (s Store) note(file homeFile, name string, content any, secret bool) {
	note := ansible.Note{Path: append(file.notePath(), name), Secret: secret}
	if !s.Task.CheckMode {
		note.Public = []byte(asStored)
	} else if content != nil {
		note.Content, _ = json.Marshal(content) // it holds only texts and booleans
	}
	s.Task.AddNote(note)
}

func (s Store) noteRepository(entry *repo.Entry) {
	secret := entry.Password != "" || strings.ContainsAny(entry.URL, "@?")
	s.note(s.repositoriesFile(), entry.Name, entry, secret)
}

// previewed returns the notes on a file by the entry's name. A task that really writes gets none.
func (s Store) previewed(file homeFile) (map[string]ansible.Note, error) {
	if !s.Task.CheckMode || !s.Task.InPreview() {
		return nil, nil
	}
	notes, err := s.Task.Notes(file.notePath()...)
	byName := map[string]ansible.Note{}
	for _, note := range notes {
		if string(note.Public) != asStored {
			byName[note.Path[len(note.Path)-1]] = note
		}
	}
	return byName, err
}

// layOver gives the file the repositories that earlier tasks would have left. It lacks those that are withheld.
func (s Store) layOver(file *repo.File) error {
	notes, err := s.previewed(s.repositoriesFile())
	for _, name := range slices.Sorted(maps.Keys(notes)) {
		entry := &repo.Entry{}
		if json.Unmarshal(notes[name].Content, entry) == nil {
			file.Update(entry)
		} else {
			file.Remove(name)
		}
	}
	return err
}

// downloads returns the client with the logins of registries that earlier tasks would have left.
func (s Store) downloads() (download.Client, error) {
	client := s.Downloads
	notes, err := s.previewed(s.loginsFile())
	if len(notes) == 0 {
		return client, err
	}
	client.Logins = func(ctx context.Context, host string) (auth.Credential, error) {
		key := credentials.ServerAddressFromHostname(host)
		login, err := s.login(ctx, key)
		if err != nil || login != auth.EmptyCredential {
			return login, err
		}
		// As in Helm, Docker's logins come second.
		if docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{DetectDefaultNativeStore: true}); err == nil {
			return docker.Get(ctx, key)
		}
		return login, nil
	}
	return client, nil
}

// login returns a registry's login as earlier tasks would have left it. One that is withheld is empty.
func (s Store) login(ctx context.Context, key string) (login auth.Credential, err error) {
	notes, err := s.previewed(s.loginsFile())
	note, found := notes[key]
	switch {
	case err != nil:
	case !found:
		return storedCredential(ctx, s.Settings.RegistryConfig, key)
	case note.Content != nil:
		err = json.Unmarshal(note.Content, &login)
		s.Task.Conceal(login.Password)
	}
	return login, err
}

// withheld lists the entries that earlier tasks would have stored, and whose content this task has not got.
func (s Store) withheld(files ...homeFile) (names []string) {
	for _, file := range files {
		notes, _ := s.previewed(file) // reading the file has met that error
		for name, note := range notes {
			if note.Withheld {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// blameWithheld turns a download's failure into ErrWithheld if it may need any of these entries, and marks the plan as incomplete.
func (s Store) blameWithheld(failure error, names []string) error {
	if failure == nil || len(names) == 0 {
		return failure
	}
	s.Task.SetChangesIncomplete()
	cause := ""
	if !errors.Is(failure, ErrNoRepository) {
		cause = ". Without that: " + failure.Error()
	}
	return fmt.Errorf("an earlier task would store %s, but %w; set check_mode: false on that task%s", strings.Join(names, " and "), ErrWithheld, cause)
}
