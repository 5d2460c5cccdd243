// Loaded lazily in place of `yaml` itself: a bundled dynamic import of a CommonJS package has no named exports.
export {parse, YAMLParseError} from 'yaml'
