from engine.definitions.options import PATH, options, tag
from engine.definitions.passwords import AES_ENCODERS, ENCODER, KEY, KEY_FILE, encoder_key
from engine.errors import HopError
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result
from engine.runtime.scopes import Scope, set_variable


@options
class SetPasswordEncoderOptions:
    encoder: str = tag("encoder_plugin_id", default="AES2", label="Encoder plugin ID")
    key_variable: str = tag(default=KEY, label="Key variable name")
    key_file: str = tag(default="", refers_to=PATH, label="Key file path")


class SetPasswordEncoder(Action[SetPasswordEncoderOptions]):
    title = "Set password encoder"
    category = "Utility"

    @classmethod
    def describe(cls, options: SetPasswordEncoderOptions, given: Given) -> Description:
        return Description(reads=[given.file(options.key_file)] if given.text(options.key_file) else [])

    def execute(self, result: Result) -> bool:
        encoder = self.resolve(self.options.encoder) or "Hop"
        if encoder not in ("Hop", *AES_ENCODERS):
            raise HopError(f"The password encoder should be Hop, {' or '.join(AES_ENCODERS)}, not '{encoder}'")
        key = self.variables.get(self.resolve(self.options.key_variable))
        chosen = {ENCODER: encoder, KEY: key, KEY_FILE: self.resolve(self.options.key_file)}
        given = {name: value for name, value in chosen.items() if value}
        self.variables.update(given)
        if encoder in AES_ENCODERS:
            encoder_key(self.variables)
        for name, value in given.items():
            set_variable(self.workflow, name, value, Scope.JVM)
        return True
