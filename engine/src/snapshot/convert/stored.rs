//! The trait that pairs a running type with its record, and its forms for containers.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{Array, SmallVec};

/// What is wrong with a record that can't be loaded.
pub type Defect = &'static str;

pub trait Stored: Sized {
    type Record;

    fn store(&self) -> Self::Record;

    fn load(record: Self::Record) -> Result<Self, Defect>;
}

/// Pairs the fields of a struct with those of its record. `own as theirs` is one that the running type has renamed,
/// and those after `..` aren't stored.
macro_rules! stored_struct {
    ($running:ident as $record:ident { $($field:ident $(as $renamed:ident)?),* $(; .. $($unstored:ident),+)? }) => {
        const _: () = {
            impl Stored for $running {
                type Record = v1::$record;

                fn store(&self) -> Self::Record {
                    let Self { $($field,)* $($($unstored: _),+)? } = self;
                    stored_struct!(@record $record {} $($field [$($renamed)? $field])*)
                }

                fn load(record: Self::Record) -> Result<Self, Defect> {
                    Ok(Self {
                        $($field: Stored::load(stored_struct!(@field record $($renamed)? $field))?,)*
                        $($($unstored: Default::default()),+)?
                    })
                }
            }
        };
    };
    (@record $record:ident {} $($field:ident [$name:ident $($rest:ident)?])*) => {
        v1::$record { $($name: $field.store()),* }
    };
    (@field $record:ident $name:ident $($rest:ident)?) => {
        $record.$name
    };
}

/// Pairs the variants of an enum with those of its record.
macro_rules! stored_enum {
    ($running:ident as $record:ident { $($variant:ident $(($($item:ident),+))? $({ $($field:ident),+ })?),+ }) => {
        impl Stored for $running {
            type Record = v1::$record;

            fn store(&self) -> Self::Record {
                match self {$(
                    Self::$variant $(($($item),+))? $({ $($field),+ })? =>
                        v1::$record::$variant $(($($item.store()),+))? $({ $($field: $field.store()),+ })?,
                )+}
            }

            fn load(record: Self::Record) -> Result<Self, Defect> {
                Ok(match record {$(
                    v1::$record::$variant $(($($item),+))? $({ $($field),+ })? =>
                        Self::$variant $(($(Stored::load($item)?),+))? $({ $($field: Stored::load($field)?),+ })?,
                )+})
            }
        }
    };
}

/// Pairs a type with a record by two expressions.
macro_rules! stored_as {
    ($running:ty as $record:ty: |$own:pat_param| $store:expr, |$theirs:pat_param| $load:expr) => {
        impl Stored for $running {
            type Record = $record;

            fn store(&self) -> Self::Record {
                let $own = self;
                $store
            }

            fn load($theirs: Self::Record) -> Result<Self, Defect> {
                Ok($load)
            }
        }
    };
}

/// Pairs flags with the bits of a number: the first one listed is bit 0.
macro_rules! stored_flags {
    ($running:ident as $record:ty: $($flag:ident)+) => {
        stored_as!($running as $record:
            |flags| [$($running::$flag),+].into_iter().rev().fold(0, |bits, flag| bits << 1 | <$record>::from(flags.contains(flag))),
            |bits| [$($running::$flag),+].into_iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 == 1).map(|(flag, _)| flag).collect()
        );
    };
}

macro_rules! stored_as_itself {
    ($($type:ty),+) => { $(stored_as!($type as $type: |own| *own, |record| record);)+ };
}

stored_as_itself!(bool, u8, u32, i32, u64, usize, f32, f64);

macro_rules! stored_lists {
    ($($list:ty),+) => {$(
        impl<T: Stored> Stored for $list {
            type Record = Vec<T::Record>;

            fn store(&self) -> Self::Record {
                self.iter().map(T::store).collect()
            }

            fn load(record: Self::Record) -> Result<Self, Defect> {
                record.into_iter().map(T::load).collect()
            }
        }
    )+};
}

stored_lists!(Vec<T>, Box<[T]>, Arc<[T]>);

impl<A: Array<Item: Stored>> Stored for SmallVec<A> {
    type Record = Vec<<A::Item as Stored>::Record>;

    fn store(&self) -> Self::Record {
        self.iter().map(Stored::store).collect()
    }

    fn load(record: Self::Record) -> Result<Self, Defect> {
        record.into_iter().map(Stored::load).collect()
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    type Record = [T::Record; N];

    fn store(&self) -> Self::Record {
        self.each_ref().map(T::store)
    }

    fn load(record: Self::Record) -> Result<Self, Defect> {
        let items = record.map(T::load);
        match items.iter().find_map(|item| item.as_ref().err()) {
            Some(&defect) => Err(defect),
            None => Ok(items.map(|item| item.expect("none of them is a defect"))),
        }
    }
}

impl<T: Stored> Stored for Option<T> {
    type Record = Option<T::Record>;

    fn store(&self) -> Self::Record {
        self.as_ref().map(T::store)
    }

    fn load(record: Self::Record) -> Result<Self, Defect> {
        record.map(T::load).transpose()
    }
}

impl<T: Stored> Stored for Box<T> {
    type Record = Box<T::Record>;

    fn store(&self) -> Self::Record {
        Box::new(T::store(self))
    }

    fn load(record: Self::Record) -> Result<Self, Defect> {
        T::load(*record).map(Box::new)
    }
}

impl<T: Stored> Stored for Arc<T> {
    type Record = T::Record;

    fn store(&self) -> Self::Record {
        T::store(self)
    }

    fn load(record: Self::Record) -> Result<Self, Defect> {
        T::load(record).map(Arc::new)
    }
}

macro_rules! stored_maps {
    ($($map:ty: $($bound:path),+;)+) => {$(
        impl<K: Stored<Record: Ord> $(+ $bound)+, V: Stored> Stored for $map {
            type Record = BTreeMap<K::Record, V::Record>;

            fn store(&self) -> Self::Record {
                self.iter().map(|(key, value)| (key.store(), value.store())).collect()
            }

            fn load(record: Self::Record) -> Result<Self, Defect> {
                record.into_iter().map(Stored::load).collect()
            }
        }
    )+};
}

stored_maps! {
    FxHashMap<K, V>: Eq, std::hash::Hash;
    BTreeMap<K, V>: Ord;
}

macro_rules! stored_tuple {
    ($($type:ident $index:tt),+) => {
        impl<$($type: Stored),+> Stored for ($($type),+) {
            type Record = ($($type::Record),+);

            fn store(&self) -> Self::Record {
                ($(self.$index.store()),+)
            }

            fn load(record: Self::Record) -> Result<Self, Defect> {
                Ok(($($type::load(record.$index)?),+))
            }
        }
    };
}

stored_tuple!(A 0, B 1);
stored_tuple!(A 0, B 1, C 2);
