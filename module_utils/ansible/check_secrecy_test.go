package ansible

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestANameLikeACredentialNeedsAFlag(t *testing.T) {
	for name := range strings.FieldsSeq("password dbpassword admin_pass adminPass pass2 passwd passphrase db-pwd password_hash token client_secret apiKey private_key tokens") {
		assert.ErrorContains(t, withField[string](`opt:"`+name+`"`).Check(), name+" is named like a credential")
		assert.NoError(t, withField[string](`opt:"`+name+`,secret"`).Check())
		assert.NoError(t, withField[string](`opt:"`+name+`,notsecret"`).Check())
	}
	type login struct {
		Password string `opt:"password"`
	}
	assert.ErrorContains(t, withField[[]login](`opt:"logins"`).Check(), "option logins.password")
	assert.ErrorContains(t, withField[string](`opt:"a" aliases:"password"`).Check(), "password is named like")
	assert.ErrorContains(t, withField[string](`opt:"password,private"`).Check(), "password is named like", "a diff would show it")
	assert.ErrorContains(t, withField[string](`opt:"a,secret,notsecret"`).Check(), "it has the flag notsecret")
	for _, module := range []Module{
		withField[string](`opt:"bypass" aliases:"passive,token_url,secret_name,key"`),
		withField[bool](`opt:"pass_credentials"`),
		withField[string](`opt:"password_file,path"`),
		withField[string](`opt:"update_password" choices:"always,on_create"`),
		withField[login](`opt:"login,secret"`),
	} {
		assert.NoError(t, module.Check())
	}
}
