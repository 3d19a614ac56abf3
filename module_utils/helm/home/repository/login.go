package repository

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"kubego/module_utils/atomicfile"
	"kubego/module_utils/helm/home/download"
)

// RegistryHost cuts the scheme and the repository from a registry's address.
func RegistryHost(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	host, _, _ := strings.Cut(address, "/")
	return host
}

// Login stores credentials once the registry has accepted them, and reports whether they are new.
func (s Store) Login(ctx context.Context, host string, access download.Access) (changed bool, err error) {
	ctx, cancel := s.Downloads.WithTimeLimit(ctx)
	defer cancel()
	registry, err := remote.NewRegistry(host)
	if err != nil {
		return false, err
	}
	transport, err := s.Downloads.RegistryHTTP(ctx, access)
	if err != nil {
		return false, err
	}
	credential := auth.Credential{Username: access.Username, Password: access.Password}
	client := &auth.Client{Client: transport, Credential: auth.StaticCredential(host, credential)}
	registry.PlainHTTP, registry.Client = access.PlainHTTP, client
	if err := registry.Ping(ctx); err != nil {
		// Some token servers take a password only by OAuth2.
		_, unanswered := errors.AsType[*url.Error](err)
		accepted := false
		if !unanswered {
			client.ForceAttemptOAuth2 = true
			accepted = registry.Ping(ctx) == nil
		}
		if !accepted {
			return false, fmt.Errorf("cannot log in to %s: %w", host, download.Explain(err))
		}
	}
	return s.storeCredential(ctx, host, credential)
}

// Logout forgets a registry's credentials, and reports whether there were any.
func (s Store) Logout(ctx context.Context, host string) (changed bool, err error) {
	return s.storeCredential(ctx, host, auth.EmptyCredential)
}

func (s Store) storeCredential(ctx context.Context, host string, wanted auth.Credential) (changed bool, err error) {
	path, key := s.Settings.RegistryConfig, credentials.ServerAddressFromHostname(credentials.ServerAddressFromRegistry(host))
	stored, err := s.login(ctx, key)
	if err != nil {
		return false, err
	}
	withheld := slices.Contains(s.withheld(s.loginsFile()), key)
	if wanted == auth.EmptyCredential {
		s.note(s.loginsFile(), key, nil, false)
	} else if stored != wanted || !s.Task.CheckMode {
		s.note(s.loginsFile(), key, wanted, true)
	}
	if stored == wanted && !withheld {
		return false, nil
	}
	if !s.Task.CheckMode {
		if err := writeCredential(ctx, path, key, wanted); err != nil {
			return false, fmt.Errorf("cannot store the credentials in %s: %w", path, err)
		}
	}
	s.Task.SetChanged()
	return true, nil
}

// openStore uses the system's keychain where helm would.
func openStore(path string) (credentials.Store, error) {
	return credentials.NewStore(path, credentials.StoreOptions{AllowPlaintextPut: true, DetectDefaultNativeStore: true})
}

// isEmptyFile is needed because helm accepts an empty credentials file, and the oras library does not.
func isEmptyFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == 0
}

func storedCredential(ctx context.Context, path, key string) (auth.Credential, error) {
	if isEmptyFile(path) {
		return auth.EmptyCredential, nil
	}
	store, err := openStore(path)
	if err != nil {
		return auth.EmptyCredential, err
	}
	return store.Get(ctx, key)
}

func writeCredential(ctx context.Context, path, key string, credential auth.Credential) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	unlock, err := atomicfile.Lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	if isEmptyFile(path) {
		if err := atomicfile.Write(path, []byte("{}"), 0o600); err != nil {
			return err
		}
	}
	store, err := openStore(path)
	if err != nil {
		return err
	}
	if credential == auth.EmptyCredential {
		return store.Delete(ctx, key)
	}
	return store.Put(ctx, key, credential)
}
