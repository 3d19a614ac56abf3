package repository

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/repo"

	"kubego/module_utils/helm/home/download"
)

const shop = "https://example.com/shop"

func TestWantedEntry(t *testing.T) {
	stored := repo.Entry{Name: "shop", URL: shop, Username: "me", Password: "old", CAFile: "/ca", InsecureSkipTLSverify: true}
	edited := func(edit func(*repo.Entry)) *repo.Entry {
		entry := stored
		edit(&entry)
		return &entry
	}
	for name, c := range map[string]struct {
		wanted Repository
		want   *repo.Entry
		err    error
	}{
		"a new name":         {Repository{Name: "blog", URL: shop}, &repo.Entry{Name: "blog", URL: shop}, nil},
		"only a slash added": {Repository{Name: "shop", URL: shop + "/"}, nil, nil},
		"another URL":        {Repository{Name: "shop", URL: shop + "/other"}, nil, ErrNameTaken},
		"force":              {Repository{Name: "shop", URL: shop + "/other", Force: true}, &repo.Entry{Name: "shop", URL: shop + "/other"}, nil},
		"a new password":     {Repository{Name: "shop", URL: shop, Username: "me", Password: "new"}, edited(func(e *repo.Entry) { e.Password = "new" }), nil},
		"an explicit false":  {Repository{Name: "shop", URL: shop, Insecure: new(false)}, edited(func(e *repo.Entry) { e.InsecureSkipTLSverify = false }), nil},
		"a client's key":     {Repository{Name: "shop", URL: shop, CertFile: "/c", KeyFile: "/k"}, edited(func(e *repo.Entry) { e.CertFile, e.KeyFile = "/c", "/k" }), nil},
	} {
		got, err := c.wanted.entry(&repo.File{Repositories: []*repo.Entry{new(stored)}})
		assert.ErrorIs(t, err, c.err, name)
		assert.Equal(t, c.want, got, name)
	}
}

func TestWhichRepositoryContainsAnAddress(t *testing.T) {
	entries := []*repo.Entry{
		{Name: "anonymous", URL: shop}, {Name: "with login", URL: shop + "/", Username: "me"}, {Name: "inner", URL: shop + "/beta?token=x"},
	}
	assert.Equal(t, "with login", containing(shop+"/app.tgz", entries).Name)
	assert.Equal(t, "inner", containing(shop+"/beta/app.tgz", entries).Name)
	assert.Nil(t, containing(shop+"ping/app.tgz", entries))
}

func TestWhereAnIndexMaySendTheLogin(t *testing.T) {
	for _, c := range []struct {
		listed   string
		passAll  bool
		password string
	}{
		{"app.tgz", false, "secret"},
		{"https://example.com/other/app.tgz", false, "secret"},
		{"https://cdn.example.com/app.tgz", false, ""},
		{"https://example.com:8443/app.tgz", false, ""},
		{"http://example.com/app.tgz", false, ""},
		{"https://cdn.example.com/app.tgz", true, "secret"},
	} {
		index := &repo.IndexFile{Entries: map[string]repo.ChartVersions{"app": {{Metadata: &chart.Metadata{Version: "1.0.0"}, URLs: []string{c.listed}}}}}
		source := Source{Ref: "app", RepoURL: shop, Access: download.Access{Username: "me", Password: "secret", PassCredentials: c.passAll}}
		at, err := lookUp(index, source, "")
		require.NoError(t, err)
		assert.Equal(t, c.password, at.access.Password, c)
	}
}
