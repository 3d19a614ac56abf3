package helm

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"kubego/module_utils/ansible"
	"kubego/module_utils/atomicfile"
	"kubego/module_utils/helm/home"
	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/home/repository"
	"kubego/module_utils/helm/home/staging"
)

// Pull is a download of a chart to a folder.
type Pull struct {
	repository.Source
	Downloads
	Destination, Keyring string
	// Provenance saves the signature beside the archive, and Verify checks it.
	Provenance, Verify bool
	Untar, Force       bool
}

// Run reports whether the destination changes, and after Verify who signed the chart.
func (p Pull) Run(ctx context.Context, task *ansible.Task) (changed bool, report string, err error) {
	files := p.Home(task)
	archive, err := files.Repositories.Download(ctx, p.Source, p.Provenance || p.Verify)
	if err == nil && p.Verify {
		report, err = archive.Verify(p.Keyring)
	}
	if err != nil {
		err = unlessWithheld(task, err)
		return err == nil, "", err
	}
	loaded, err := loader.LoadArchive(bytes.NewReader(archive.Data))
	if err != nil {
		return false, "", fmt.Errorf("%s is not a chart: %w", archive.Name, err)
	}
	if p.Untar {
		changed, err = p.unpack(task, files, archive, loaded.Name(), loaded.Metadata.Version)
		return changed, report, err
	}
	path := filepath.Join(p.Destination, archive.Name)
	changed, err = files.Writer.Save(path, archive.Data, p.Force)
	if err != nil || archive.Provenance == nil {
		return changed, report, err
	}
	signed, err := files.Writer.Save(path+".prov", archive.Provenance, p.Force)
	return changed || signed, report, err
}

func (p Pull) unpack(task *ansible.Task, files *home.Home, archive *download.Archive, name, version string) (changed bool, err error) {
	target := filepath.Join(p.Destination, name)
	err = files.Writer.Stage(p.Destination, func(folder string) error {
		if err := chartutil.Expand(folder, bytes.NewReader(archive.Data)); err != nil {
			return err
		}
		if !task.CheckMode {
			unlock, err := atomicfile.Lock(target)
			if err != nil {
				return err
			}
			defer unlock()
		}
		staged := filepath.Join(folder, name)
		if entries, _ := os.ReadDir(target); len(entries) > 0 && !p.Force {
			present, err := chartutil.LoadChartfile(filepath.Join(target, chartutil.ChartfileName))
			if err != nil || present.Name != name {
				return fmt.Errorf("%s exists and is not the chart %s; set force to replace it", target, name)
			}
			if present.Version == version {
				return warnOfEdits(task, staged, target)
			}
		} else if info, err := os.Stat(target); err == nil && !info.IsDir() && !p.Force {
			return fmt.Errorf("%s exists and is not a folder; set force to replace it", target)
		}
		changed = true
		return files.Writer.Replace(staged, target, func() error { return nil })
	})
	return changed, err
}

func warnOfEdits(task *ansible.Task, pulled, present string) error {
	theirs, err := staging.ReadTree(pulled)
	if err != nil {
		return err
	}
	ours, err := staging.ReadTree(present)
	if err == nil && !maps.EqualFunc(theirs, ours, bytes.Equal) {
		task.Warn("%s holds the same version of the chart with other content, and was left alone; force replaces it.", present)
	}
	return err
}
