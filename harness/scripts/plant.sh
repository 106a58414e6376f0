# Makes every test in the files named fail, under its own name.
for file; do
	[[ -f $file ]] || continue
	case $file in
	*.go)
		sed -i -E 's/^func Test\w*\(([A-Za-z]\w*) \*testing\.T\) \{/& \1.Fatal("planted failure");/' "$file"
		;;
	*.py)
		cat >>"$file" <<'END_OF_PYTHON'


def _plant_failures():
    import functools, inspect

    def failing(test):
        @functools.wraps(test)
        def planted(*args, **kwargs):
            if args and hasattr(args[0], "assertEqual"):
                args[0].assertEqual("planted", "failure")
            else:
                assert False, "planted failure"

        return planted

    for name, value in list(globals().items()):
        if inspect.isfunction(value) and name.startswith("test"):
            globals()[name] = failing(value)
        elif inspect.isclass(value) and value.__module__ == __name__:
            for method in dir(value):
                if method.startswith("test") and inspect.isfunction(getattr(value, method, None)):
                    setattr(value, method, failing(getattr(value, method)))


_plant_failures()
END_OF_PYTHON
		;;
	esac
done
