package download

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"helm.sh/helm/v3/pkg/downloader"

	"kubego/module_utils/helm/home/staging"
)

// Archive is a downloaded chart.
type Archive struct {
	// Name is the file name that helm would give it.
	Name             string
	Data, Provenance []byte
}

// Verify checks the archive's signature against a keyring, by default GnuPG's, and says who signed it.
func (a *Archive) Verify(keyring string) (report string, err error) {
	gnupg := cmp.Or(os.Getenv("GNUPGHOME"), filepath.Join(os.Getenv("HOME"), ".gnupg"))
	err = staging.InTempFolder(func(folder string) error {
		file := filepath.Join(folder, a.Name)
		if err := cmp.Or(os.WriteFile(file, a.Data, 0o600), os.WriteFile(file+".prov", a.Provenance, 0o600)); err != nil {
			return err
		}
		verified, err := downloader.VerifyChart(file, cmp.Or(keyring, filepath.Join(gnupg, "pubring.gpg")))
		if err != nil {
			return fmt.Errorf("cannot verify %s: %w", a.Name, err)
		}
		for name := range verified.SignedBy.Identities {
			report += "Signed by: " + name + "\n"
		}
		report += fmt.Sprintf("Using Key With Fingerprint: %X\nChart Hash Verified: %s\n", verified.SignedBy.PrimaryKey.Fingerprint, verified.FileHash)
		return nil
	})
	return report, err
}
